package dev.turngate.settings;

import com.google.common.io.CharStreams;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Turns YAML text into its top {@link Setting}. */
public final class Yamls {
  private static final Pattern QUOTE_OR_COMMENT =
      Pattern.compile("\"[^\"]*\"|'[^']*'|(?<=^|[ \\t])#.*");

  /** Between two words, a no-break space is part of a value. */
  private static final Pattern NO_BREAK_SPACE =
      Pattern.compile(
          "(?<![\\p{L}\\d])[\\u00A0\\u2007\\u202F]|[\\u00A0\\u2007\\u202F](?![\\p{L}\\d])");

  private Yamls() {}

  public static Setting load(Path file, Map<String, String> environment) {
    try (var in = new UnicodeReader(Files.newInputStream(file))) {
      return read(CharStreams.toString(in), new Setting.Source(file.toString(), environment));
    } catch (NoSuchFileException e) {
      throw new ConfigException(file + ": no such file");
    } catch (CharacterCodingException e) {
      throw new ConfigException(file + ": not YAML in UTF-8: " + e.getMessage());
    } catch (IOException e) {
      throw new ConfigException(file + ": cannot be read: " + e);
    }
  }

  public static Setting read(String yaml, Setting.Source source) {
    checkSpaces(yaml, source.file());
    return new Setting(source, "", 1, compose(yaml, source.file()));
  }

  /**
   * Text from a web page has no-break spaces, which YAML takes for letters and stumbles over later.
   */
  private static void checkSpaces(String yaml, String file) {
    List<String> lines = yaml.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      if (NO_BREAK_SPACE.matcher(QUOTE_OR_COMMENT.matcher(lines.get(i)).replaceAll("x")).find()) {
        throw new ConfigException(
            "%s:%d: this line has a no-break space; type an ordinary space in its place"
                .formatted(file, i + 1));
      }
    }
  }

  private static Node compose(String yaml, String file) {
    var options = new LoaderOptions();
    options.setMergeOnCompose(true);
    try {
      return new Yaml(options).compose(new StringReader(yaml));
    } catch (MarkedYAMLException e) {
      // Its own message quotes the line, which may hold a key.
      var mark = e.getProblemMark();
      throw new ConfigException(
          "%s:%d: not valid YAML at column %d: %s"
              .formatted(file, mark.getLine() + 1, mark.getColumn() + 1, e.getProblem()));
    } catch (YAMLException e) {
      throw new ConfigException(file + ": not YAML in UTF-8: " + e.getMessage());
    }
  }
}

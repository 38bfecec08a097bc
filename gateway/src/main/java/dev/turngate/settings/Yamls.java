package dev.turngate.settings;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Turns YAML text into its top {@link Setting}. */
public final class Yamls {
  private Yamls() {}

  public static Setting load(Path file, Map<String, String> environment) {
    try (var in = new UnicodeReader(Files.newInputStream(file))) {
      return read(in, new Setting.Source(file.toString(), environment));
    } catch (NoSuchFileException e) {
      throw new ConfigException(file + ": no such file");
    } catch (IOException e) {
      throw new ConfigException(file + ": cannot be read: " + e);
    }
  }

  public static Setting read(Reader yaml, Setting.Source source) {
    return new Setting(source, "", 1, compose(yaml, source.file()));
  }

  private static Node compose(Reader yaml, String file) {
    var options = new LoaderOptions();
    options.setMergeOnCompose(true);
    try {
      return new Yaml(options).compose(yaml);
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

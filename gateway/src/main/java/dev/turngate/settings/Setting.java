package dev.turngate.settings;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** One place in the YAML, given or not, that knows how to point a person at itself. */
public final class Setting {
  private static final Pattern REFERENCE = Pattern.compile("\\$\\$|\\$\\{([^}]*)(}?)");
  private static final Pattern VARIABLE =
      Pattern.compile("(?s)(?:env:)?([A-Za-z_]\\w*)(?::-(.*))?");

  /** What every setting of one file shares. */
  public record Source(String file, Map<String, String> environment) {}

  private final Source source;
  private final String path;
  private final int line;
  private final @Nullable Node node;

  Setting(Source source, String path, int line, @Nullable Node node) {
    this.source = source;
    this.path = path;
    this.line = line;
    this.node = node;
  }

  /** Whether its key is in the file, with a value or without. */
  public boolean isListed() {
    return node != null;
  }

  public boolean hasValue() {
    return node != null && !node.getTag().equals(Tag.NULL);
  }

  /** Refuses any key but these. */
  public Setting allow(String... keys) {
    entries()
        .forEach(
            (key, value) -> {
              if (!List.of(keys).contains(key)) {
                String allowed = keys.length == 0 ? "none" : String.join(", ", keys);
                throw value.error("unknown key; allowed here: " + allowed);
              }
            });
    return this;
  }

  /** This does the same, without naming the wrong key: a slip of the pen can put a secret there. */
  public Setting allowQuietly(String... keys) {
    if (!List.of(keys).containsAll(entries().keySet())) {
      throw error("has an unknown key; allowed here: " + String.join(", ", keys));
    }
    return this;
  }

  Map<String, String> environment() {
    return source.environment();
  }

  public boolean isMap() {
    return node instanceof MappingNode;
  }

  public boolean isList() {
    return node instanceof SequenceNode;
  }

  public Setting get(String key) {
    return entries().getOrDefault(key, new Setting(source, below(key), line, null));
  }

  public Map<String, Setting> entries() {
    Map<String, Setting> entries = new LinkedHashMap<>();
    if (!hasValue()) {
      return entries;
    }
    if (!(node instanceof MappingNode mapping)) {
      throw error("expected keys with values, as in \"key: value\"");
    }
    for (NodeTuple pair : mapping.getValue()) {
      if (!(pair.getKeyNode() instanceof ScalarNode key)) {
        throw error("a key must be plain text");
      }
      var value = new Setting(source, below(key.getValue()), lineOf(key), pair.getValueNode());
      Setting earlier = entries.put(key.getValue(), value);
      if (earlier != null) {
        throw value.error("given twice; the first is on line " + earlier.line);
      }
    }
    return entries;
  }

  public List<Setting> items() {
    var items = new ArrayList<Setting>();
    if (node instanceof SequenceNode sequence) {
      for (Node item : sequence.getValue()) {
        items.add(new Setting(source, path + "[" + items.size() + "]", lineOf(item), item));
      }
    } else if (hasValue()) {
      throw error("expected a list, as in [one, two]");
    }
    return items;
  }

  /** The value with its environment variables filled in. It must be given. */
  public String text() {
    if (!hasValue()) {
      throw error("needs a value");
    }
    if (!(node instanceof ScalarNode scalar)) {
      throw error("expected a single value");
    }
    return REFERENCE
        .matcher(scalar.getValue())
        .replaceAll(match -> Matcher.quoteReplacement(resolve(match.group(1), match.group(2))));
  }

  private String resolve(@Nullable String reference, @Nullable String closing) {
    if (reference == null) {
      return "$";
    }
    Matcher variable = VARIABLE.matcher(reference);
    if (!variable.matches() || !"}".equals(closing)) {
      throw error("expected ${env:NAME} or ${env:NAME:-default}; write $$ for a plain $");
    }
    String value = source.environment().get(variable.group(1));
    String fallback = variable.group(2);
    if (fallback != null && (value == null || value.isEmpty())) {
      return fallback;
    }
    if (value == null) {
      throw error("the environment variable " + variable.group(1) + " is not set");
    }
    return value;
  }

  /**
   * The value as {@code parser} reads it, which returns null for one that it cannot. The error
   * quotes the file, never the environment, which may hold secrets.
   */
  public <T> T as(Function<String, @Nullable T> parser, String expected) {
    T value = parser.apply(text().strip());
    if (value == null) {
      String written = node instanceof ScalarNode scalar ? scalar.getValue() : "";
      throw error("\"" + written + "\" is not allowed; expected " + expected);
    }
    return value;
  }

  public ConfigException error(String problem) {
    String key = path.isEmpty() ? "" : path + ": ";
    return new ConfigException(source.file() + ":" + line + ": " + key + problem);
  }

  private String below(String key) {
    return path.isEmpty() ? key : path + "." + key;
  }

  private static int lineOf(Node node) {
    return node.getStartMark().getLine() + 1;
  }

  /** Refuses a key that another program has, and says what takes its place here. */
  public Setting refuse(String key, String advice) {
    if (get(key).isListed()) {
      throw get(key).error(advice);
    }
    return this;
  }

  /** Whether the value is in quotes, which make it text whatever it looks like. */
  public boolean isQuoted() {
    return node instanceof ScalarNode scalar && !scalar.isPlain();
  }

  /**
   * Reads the value with a parser that throws {@link IllegalArgumentException} with a message for
   * the user.
   */
  public <T> T compiled(Function<String, T> parser) {
    try {
      return parser.apply(text());
    } catch (IllegalArgumentException e) {
      throw error(String.valueOf(e.getMessage()));
    }
  }

  /**
   * Returns this setting if it has a value, and otherwise the first of these environment variables
   * that has one.
   */
  public Setting orVariable(String... names) {
    return Stream.of(names)
        .filter(name -> !hasValue() && !source.environment().getOrDefault(name, "").isEmpty())
        .map(
            name ->
                new Setting(
                    source,
                    path + " (from " + name + ")",
                    line,
                    new ScalarNode(
                        Tag.STR, "${" + name + "}", null, null, DumperOptions.ScalarStyle.PLAIN)))
        .findFirst()
        .orElse(this);
  }
}

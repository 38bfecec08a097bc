package dev.turngate.settings;

import java.math.BigDecimal;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The kinds of value that settings take, written as the Collector's users write them. */
public final class Values {
  private static final Pattern AMOUNT =
      Pattern.compile("(\\d{1,12}(?:\\.\\d{1,9})?) ?([a-zA-Z]+) ?");
  private static final Map<String, Long> MILLIS =
      Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);
  private static final Map<String, Long> BYTES =
      Map.of(
          "B",
          1L,
          "KB",
          1000L,
          "MB",
          1_000_000L,
          "GB",
          1_000_000_000L,
          "KiB",
          1L << 10,
          "MiB",
          1L << 20,
          "GiB",
          1L << 30,
          "TB",
          1_000_000_000_000L,
          "TiB",
          1L << 40);

  /** Far beyond any use, and far from overflowing in any unit. */
  private static final BigDecimal MAX_AMOUNT = BigDecimal.valueOf(1L << 43);

  private Values() {}

  public static Duration duration(Setting setting, Duration fallback) {
    return setting.hasValue()
        ? Duration.ofMillis(
            setting.as(text -> amount(text, MILLIS), "a duration such as 200ms, 6s, 10m or 1h30m"))
        : fallback;
  }

  public static Duration positiveDuration(Setting setting, Duration fallback) {
    Duration duration = duration(setting, fallback);
    if (duration.isZero()) {
      throw setting.error("must be at least 1ms");
    }
    return duration;
  }

  public static long bytes(Setting setting, long fallback) {
    if (!setting.hasValue()) {
      return fallback;
    }
    long bytes = setting.as(text -> amount(text, BYTES), "a size such as 512KiB, 64MiB or 2GB");
    if (bytes == 0) {
      throw setting.error("must be at least 1B");
    }
    return bytes;
  }

  private static @Nullable Long amount(String text, Map<String, Long> units) {
    if (text.equals("0")) {
      return 0L;
    }
    BigDecimal sum = BigDecimal.ZERO;
    Matcher part = AMOUNT.matcher(text);
    int at = 0;
    do {
      Long unit = part.region(at, text.length()).lookingAt() ? units.get(part.group(2)) : null;
      if (unit == null) {
        return null;
      }
      sum = sum.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit)));
      at = part.end();
    } while (at < text.length());
    return sum.compareTo(MAX_AMOUNT) > 0 ? null : sum.longValue();
  }

  public static int integer(Setting setting, int fallback, int min, int max) {
    if (!setting.hasValue()) {
      return fallback;
    }
    return setting.as(
        text -> {
          int value = text.matches("\\d{1,9}") ? Integer.parseInt(text) : -1;
          return value < min || value > max ? null : value;
        },
        "a whole number from " + min + " to " + max);
  }

  public static <E extends Enum<E>> E choice(Setting setting, E fallback) {
    return setting.hasValue() ? choice(setting, fallback.getDeclaringClass()) : fallback;
  }

  public static <E extends Enum<E>> E choice(Setting setting, Class<E> type) {
    E[] choices = type.getEnumConstants();
    List<String> names =
        Arrays.stream(choices).map(c -> c.name().toLowerCase(Locale.ROOT)).toList();
    return setting.as(
        text -> names.contains(text) ? choices[names.indexOf(text)] : null,
        "one of " + String.join(", ", names));
  }

  public static Path path(Setting setting) {
    return setting.as(
        text -> {
          try {
            return text.isEmpty() || text.startsWith("~") ? null : Path.of(text);
          } catch (InvalidPathException e) {
            return null;
          }
        },
        "a path; for the home folder write ${env:HOME}");
  }

  public static Path readableFile(Setting setting) {
    Path file = path(setting);
    if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
      throw setting.error("cannot read " + file.toAbsolutePath());
    }
    return file;
  }

  public static boolean flag(Setting setting, boolean fallback) {
    return setting.hasValue()
        ? setting.as(
            text -> text.matches("(?i)true|false") ? Boolean.valueOf(text) : null, "true or false")
        : fallback;
  }

  /** Each item of a list, which must match the pattern. */
  public static List<String> texts(Setting list, String pattern, String expected) {
    return list.items().stream()
        .map(item -> item.as(text -> text.matches(pattern) ? text : null, expected))
        .toList();
  }

  /** The error does not quote the URL, which may hold a key. */
  public static URI url(Setting setting) {
    String expected = "expected a URL that starts with http:// or https://";
    try {
      var url = new URI(setting.text().strip());
      HttpRequest.newBuilder().uri(url);
      if (url.getUserInfo() != null) {
        throw setting.error("a user and password go in an Authorization header, not in the URL");
      }
      return url;
    } catch (URISyntaxException | IllegalArgumentException e) {
      throw setting.error(expected + ", with a valid host name");
    }
  }
}

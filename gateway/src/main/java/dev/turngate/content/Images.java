package dev.turngate.content;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Takes the inline images out of texts, and leaves {@code [image N]} for each. An image is told by
 * its first bytes in base64, so any provider's wrapping will do. SVG, which can hold scripts and
 * links, is never taken for one.
 */
public final class Images {
  private static final List<String> TYPES = List.of("png", "jpeg", "gif", "webp");

  /** Each match of the pattern holds one of these, which are far quicker to look for. */
  private static final List<String> MARKS = List.of("iVBORw0KGgo", "9j", "R0lGOD", "UklGR");

  private static final Pattern IMAGE =
      Pattern.compile(
          "(?=[diRU/_\\\\])(?<![\\w+/])(?:data:image\\\\?/[\\w.+-]{1,20};base64,)?"
              + "((?:(iVBORw0KGgo)|(\\\\?[/_]9j\\\\?[/_])|(R0lGOD)|(UklGR.{6}XRUJQ))"
              // Some JSON writers put a backslash before each slash.
              + "(?=[\\w+/\\\\-]{30})[\\w+/-]*+(?:\\\\/[\\w+/-]*+)*+={0,2})");

  /** {@code data} is in standard base64. */
  public record Image(String mimeType, String data) {}

  private final List<Image> found = new ArrayList<>();

  public String takeFrom(String text) {
    return Iterables.any(MARKS, text::contains) ? IMAGE.matcher(text).replaceAll(this::take) : text;
  }

  private String take(MatchResult image) {
    int type =
        IntStream.range(0, TYPES.size())
            .filter(i -> image.start(i + 2) >= 0)
            .findFirst()
            .orElseThrow();
    found.add(
        new Image(
            "image/" + TYPES.get(type),
            image.group(1).replace("\\", "").replace('-', '+').replace('_', '/')));
    return "[image " + found.size() + "]";
  }

  /** Returns the images so far. The first is number 1. */
  public List<Image> found() {
    return found;
  }
}

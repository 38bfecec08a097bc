package dev.turngate.api;

import com.google.common.collect.Lists;
import dev.turngate.dialect.Facts;
import dev.turngate.http.Refusal;
import dev.turngate.http.Request;
import dev.turngate.search.Query;
import dev.turngate.search.Tag;
import dev.turngate.store.ScoreCondition;
import dev.turngate.store.StoredTurn;
import dev.turngate.store.TurnFilter;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the parameters that choose turns, which search and usage reports have in common. */
final class Filters {
  static final String[] PARAMETERS = {
    "q",
    "status",
    "agent",
    "root_agent",
    "model",
    "tool",
    "mcp_server",
    "failed_call",
    "looped",
    "metadata[]",
    "score",
    "from",
    "to",
    "time_zone",
    "from_ms",
    "until_ms"
  };
  static final long LATEST = 999_999_999_999_999_999L;

  private static final int MAX_QUERY_CHARS = 1500;
  private static final String CLOSED = "closed";
  private static final List<String> ENDINGS =
      List.of("completed", "failed", "cancelled", "incomplete");
  private static final List<String> STATUSES =
      Stream.concat(ENDINGS.stream(), Stream.of(StoredTurn.IN_PROGRESS, CLOSED)).toList();
  private static final Pattern METADATA = Pattern.compile("metadata\\[(.*)]", Pattern.DOTALL);

  private Filters() {}

  static TurnFilter read(Call call) {
    Request request = call.request();
    return new TurnFilter(
        words(request),
        ofTurn(call),
        ofStep(call),
        metadata(request),
        score(request),
        fromMillis(call),
        untilMillis(call));
  }

  static String words(Request request) {
    String words = Objects.requireNonNullElse(request.parameter("q"), "").strip();
    if (words.length() > MAX_QUERY_CHARS) {
      throw Refusal.ofParameter("q", "A search takes up to " + MAX_QUERY_CHARS + " characters.");
    }
    return words;
  }

  private static Query ofTurn(Call call) {
    Query tags = tag(call, "agent", Tag.AGENT::of).and(tag(call, "root_agent", Tag.ROOT_AGENT::of));
    String status = call.choice("status", STATUSES);
    if (status != null) {
      tags =
          tags.andAny(
              Lists.transform(status.equals(CLOSED) ? ENDINGS : List.of(status), Tag.OUTCOME::of));
    }
    return call.flag("looped") ? tags.and(Tag.LOOPED.of("")) : tags;
  }

  /**
   * Under {@code failed_call}, each model, tool or server that is named must have failed, or else
   * any.
   */
  private static Query ofStep(Call call) {
    boolean failed = call.flag("failed_call");
    Query tags = Query.ALL;
    for (var kind :
        Map.of("model", Tag.MODEL, "tool", Tag.TOOL, "mcp_server", Tag.SERVER).entrySet()) {
      tags =
          tags.and(
              tag(call, kind.getKey(), failed ? kind.getValue()::ofFailed : kind.getValue()::of));
    }
    return failed && tags.equals(Query.ALL)
        ? tags.andAny(List.of(Tag.MODEL.ofFailed(Tag.ANY), Tag.TOOL.ofFailed(Tag.ANY)))
        : tags;
  }

  private static Query tag(Call call, String parameter, UnaryOperator<String> term) {
    String value = call.request().parameter(parameter);
    return value == null ? Query.ALL : Query.ALL.and(term.apply(value));
  }

  static Map<String, String> metadata(Request request) {
    Map<String, String> metadata = new HashMap<>();
    request
        .parameters()
        .forEach(
            (name, values) -> {
              Matcher key = METADATA.matcher(name);
              if (key.matches()) {
                metadata.put(key.group(1), values.get(0));
              }
            });
    if (metadata.size() > Facts.MAX_METADATA) {
      throw new Refusal(
          Refusal.Reason.MALFORMED,
          "At most " + Facts.MAX_METADATA + " metadata filters are allowed.");
    }
    return metadata;
  }

  private static @Nullable ScoreCondition score(Request request) {
    String text = request.parameter("score");
    ScoreCondition condition = text == null ? null : ScoreCondition.parse(text);
    if (text != null && condition == null) {
      throw Refusal.ofParameter(
          "score", "score must be a name, or a condition such as thumbs < 1 or tone = rude.");
    }
    return condition;
  }

  static ZoneId zone(Call call) {
    String name = call.request().parameter("time_zone");
    try {
      // A plus sign that was not escaped arrives as a space.
      return name == null ? ZoneOffset.UTC : ZoneId.of(name.replace(' ', '+'));
    } catch (DateTimeException e) {
      throw Refusal.ofParameter(
          "time_zone",
          "time_zone must be a name such as Europe/Berlin, or an offset such as -08:00.");
    }
  }

  static long fromMillis(Call call) {
    LocalDate from = date(call, "from");
    LocalDate to = date(call, "to");
    if (from != null && to != null && from.isAfter(to)) {
      throw Refusal.ofParameter("from", "from is after to.");
    }
    return Math.max(call.number("from_ms", 0, 0, LATEST), from == null ? 0 : startOf(from, call));
  }

  /** The day in {@code to} is included. */
  static long untilMillis(Call call) {
    LocalDate to = date(call, "to");
    return Math.min(
        call.number("until_ms", LATEST, 0, LATEST),
        to == null ? LATEST : startOf(to.plusDays(1), call));
  }

  private static long startOf(LocalDate day, Call call) {
    return day.atStartOfDay(zone(call)).toInstant().toEpochMilli();
  }

  private static @Nullable LocalDate date(Call call, String name) {
    String text = call.request().parameter(name);
    try {
      return text == null ? null : LocalDate.parse(text.length() == 10 ? text : "");
    } catch (DateTimeException e) {
      throw Refusal.ofParameter(name, name + " must be a date such as 2027-03-02.");
    }
  }
}

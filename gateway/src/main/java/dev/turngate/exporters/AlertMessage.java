package dev.turngate.exporters;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Usage;
import dev.turngate.http.Outbound;
import dev.turngate.otlp.Text;
import dev.turngate.turn.Figure;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Summary;
import dev.turngate.turn.TurnState;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;

/**
 * The body of an alert's webhook. It has names and figures, and nothing that was said in a turn.
 */
record AlertMessage(WebhookSettings settings) {
  private static final int MAX_LISTED = 20;
  private static final int MAX_NAME_CHARS = 80;

  /** Describes one turn, or the first of a storm with their count. */
  ObjectNode of(List<Revision> alerts) {
    Revision first = alerts.get(0);
    Summary turn = first.summary();
    boolean hasTop = first.release().state() != TurnState.STALLED;
    ObjectNode body =
        Trees.JSON
            .createObjectNode()
            .put("id", id(alerts))
            .put("alert", settings.name())
            .put("reason", settings.condition())
            .put("count", alerts.size())
            .put("text", text(alerts, hasTop))
            .put("fired_at", Instant.ofEpochMilli(first.timeMillis()).toString())
            .setAll(identity(first));
    body.put("agent", hasTop ? turn.agentId() : null)
        .put("outcome", hasTop ? turn.outcome().label() : "in_progress")
        .put("duration_ms", TimeUnit.NANOSECONDS.toMillis(turn.endNanos() - turn.startNanos()))
        .put("silence_ms", first.timeMillis() - first.sinceMillis())
        .put("input_tokens", Usage.orNull(turn.usage().input()))
        .put("output_tokens", Usage.orNull(turn.usage().output()))
        .put("total_tokens", Usage.orNull(turn.usage().total()))
        .put("cost", turn.cost().amount())
        .put("cost_partial", turn.cost().partial());
    Figure.ALL.forEach(figure -> body.put(figure.label(), turn.figures().get(figure)));
    if (alerts.size() > 1) {
      body.putArray("turns")
          .addAll(
              alerts.stream()
                  .limit(MAX_LISTED)
                  .map(alert -> identity(alert).put("id", id(List.of(alert))))
                  .toList());
    }
    return body;
  }

  /** The id is the same whenever the same alert is sent again, by any node. */
  String id(List<Revision> alerts) {
    Hasher id = Hashing.sha256().newHasher().putString(settings.name(), UTF_8);
    for (Revision alert : alerts) {
      String session = alert.release().isOneOfSeveral() ? alert.summary().sessionId() : "";
      id.putString(
          "\0" + alert.key().project() + "\0" + alert.key().traceId().hex() + session, UTF_8);
    }
    return id.hash().toString().substring(0, 32);
  }

  private ObjectNode identity(Revision alert) {
    return Trees.JSON
        .createObjectNode()
        .put("project", alert.key().project())
        .put("session_id", alert.knownSessionId())
        .put("turn_id", alert.summary().turnId())
        .put("trace_id", alert.key().traceId().hex())
        .put("url", url(alert));
  }

  /** Until its session is known, a turn is found by a search for its trace. */
  private String url(Revision alert) {
    String project = "project=" + escape(alert.key().project());
    return settings.dashboard()
        + (alert.summary().namesSession(alert.key().traceId())
            ? "/#/sessions/"
                + escape(alert.summary().sessionId())
                + "/turns/"
                + escape(alert.summary().turnId())
                + "?"
                + project
            : "/#/?q=" + alert.key().traceId().hex() + "&" + project);
  }

  private static String escape(String text) {
    return Outbound.escape(text).replace("*", "%2A");
  }

  private String text(List<Revision> alerts, boolean hasTop) {
    Revision first = alerts.get(0);
    Summary turn = first.summary();
    long silentSeconds = (first.timeMillis() - first.sinceMillis()) / 1000;
    var figures = new StringJoiner(", ").add(hasTop ? turn.outcome().label() : "still running");
    figures.add(count(turn.figures().get(Figure.GENERATIONS), "model call"));
    if (turn.usage().total() >= 0) {
      figures.add(count(turn.usage().total(), "token"));
    }
    Optional.ofNullable(turn.cost().amount())
        .ifPresent(
            cost ->
                figures.add(
                    String.format(Locale.ROOT, cost < 1 ? "cost %.4f" : "cost %,.2f", cost)));
    for (Figure figure : List.of(Figure.LOOPS, Figure.ERRORS)) {
      if (turn.figures().get(figure) > 0) {
        figures.add(count(turn.figures().get(figure), figure == Figure.LOOPS ? "loop" : "error"));
      }
    }
    if (silentSeconds > 1) {
      figures.add("silent for " + count(silentSeconds, "second"));
    }
    return "Alert `%s` fired for %s of `%s` in project `%s`: %s. %s"
        .formatted(
            settings.name(),
            alerts.size() == 1 ? "a turn" : count(alerts.size(), "turn") + ". The first is one",
            inert(turn.agentId()),
            inert(first.key().project()),
            figures,
            url(first));
  }

  private static String count(long count, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
  }

  /**
   * Slack and Teams differ in their markup, so a sender's name keeps only the signs that are plain
   * in both.
   */
  private static String inert(String name) {
    return Text.head(name, MAX_NAME_CHARS)
        .replaceAll("[^\\p{L}\\p{M}\\p{N} ._-]", "_")
        .replaceAll("\\.(?=\\p{L})", "\u2024");
  }
}

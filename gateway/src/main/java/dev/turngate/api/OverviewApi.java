package dev.turngate.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Usage;
import dev.turngate.http.Refusal;
import dev.turngate.store.Grouping;
import dev.turngate.store.Overview;
import dev.turngate.store.Steps;
import dev.turngate.store.StoreReader;
import dev.turngate.store.Sums;
import java.sql.SQLException;
import java.time.Clock;
import java.util.concurrent.TimeUnit;

/** Figures over time. */
final class OverviewApi {
  private static final long MAX_RANGE_MILLIS = TimeUnit.DAYS.toMillis(366);

  /** A later time would overflow the calendar. */
  private static final long MAX_MILLIS = TimeUnit.NANOSECONDS.toMillis(Long.MAX_VALUE);

  private OverviewApi() {}

  static JsonNode read(Call call, StoreReader store, Clock clock) throws SQLException {
    Grouping by = UsageApi.grouping(call);
    String name = call.request().parameter("name");
    Steps steps = steps(call, store.overview(), clock);
    Overview.Report report;
    if (by instanceof Grouping.ByName names) {
      report = store.overview().read(names.dimension(), name, steps);
    } else if (by instanceof Grouping.ByMetadata metadata) {
      report = store.overview().read(metadata.key(), name, steps);
    } else {
      throw Refusal.ofParameter(
          "by", "The points are over time already. For a row a day, use /v1/usage.");
    }
    ObjectNode body =
        Trees.JSON
            .createObjectNode()
            .put("from_ms", steps.millis(0))
            .put("until_ms", steps.millis(steps.count()))
            .put("step_ms", TimeUnit.MINUTES.toMillis(steps.stepMinutes()));
    figures(body.putObject("total"), report.total());
    ArrayNode points = body.putArray("points");
    for (int i = 0; i < steps.count(); i++) {
      figures(points.addObject(), report.points().get(i)).put("from_ms", steps.millis(i));
    }
    ArrayNode names = body.putArray("names");
    report.names().forEach((each, sums) -> figures(names.addObject().put("name", each), sums));
    return body.put("more_names", report.hasMoreNames());
  }

  private static Steps steps(Call call, Overview overview, Clock clock) throws SQLException {
    long from = Filters.fromMillis(call);
    long given = Filters.untilMillis(call);
    long until =
        Math.min(MAX_MILLIS, given == Filters.LATEST ? overview.defaultEnd(clock.millis()) : given);
    if (from == 0) {
      long range =
          call.number(
              "range_ms",
              TimeUnit.DAYS.toMillis(1),
              TimeUnit.MINUTES.toMillis(1),
              MAX_RANGE_MILLIS);
      return overview.latest(
          range, call.request().parameter("to") == null ? until : until - 1, Filters.zone(call));
    }
    if (call.request().parameter("range_ms") != null
        || until <= from
        || until - from > MAX_RANGE_MILLIS) {
      throw Refusal.ofParameter(
          "from", "A range with a start takes no range_ms, and must end within 366 days after it.");
    }
    return Steps.between(from, until, Filters.zone(call));
  }

  private static ObjectNode figures(ObjectNode node, Sums sums) {
    node.put("count", sums.calls())
        .put("failed", sums.failedCalls())
        .put("input_tokens", Usage.orNull(sums.usage().input()))
        .put("output_tokens", Usage.orNull(sums.usage().output()));
    return Shapes.cost(UsageApi.percentiles(node, sums), sums.cost());
  }
}

package dev.turngate.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Usage;
import dev.turngate.store.Overview;
import dev.turngate.store.StoreReader;
import java.sql.SQLException;
import java.time.Clock;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Figures over time. */
final class OverviewApi {
  private OverviewApi() {}

  static JsonNode read(Call call, StoreReader store, Clock clock) throws SQLException {
    String by =
        call.choice(
            "by", Stream.of(Overview.Dimension.values()).map(Overview.Dimension::label).toList());
    var dimension =
        by == null
            ? Overview.Dimension.AGENT
            : Overview.Dimension.valueOf(by.toUpperCase(Locale.ROOT));
    Overview.Report report =
        store
            .overview()
            .read(
                dimension,
                call.request().parameter("name"),
                call.number(
                    "range_ms",
                    TimeUnit.DAYS.toMillis(1),
                    TimeUnit.MINUTES.toMillis(1),
                    TimeUnit.DAYS.toMillis(366)),
                call.number(
                    "until_ms",
                    store.overview().defaultEnd(clock.millis()),
                    0,
                    DashboardApi.LATEST));
    ObjectNode body =
        Trees.JSON
            .createObjectNode()
            .put("from_ms", report.fromMillis())
            .put("step_ms", report.stepMillis());
    figures(body.putObject("total"), report.total());
    ArrayNode points = body.putArray("points");
    report.points().forEach(point -> figures(points.addObject(), point));
    ArrayNode names = body.putArray("names");
    report.names().forEach((name, sums) -> figures(names.addObject().put("name", name), sums));
    return body;
  }

  private static void figures(ObjectNode node, Overview.Figures sums) {
    node.put("count", sums.calls)
        .put("failed", sums.failed)
        .put("input_tokens", Usage.orNull(sums.usage.input()))
        .put("output_tokens", Usage.orNull(sums.usage.output()));
    for (int percent : List.of(50, 95, 99)) {
      node.put("p" + percent + "_ms", sums.percentileMillis(percent));
    }
    Shapes.cost(node, sums.cost);
  }
}

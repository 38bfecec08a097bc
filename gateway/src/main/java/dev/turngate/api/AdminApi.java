package dev.turngate.api;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.access.Scope;
import dev.turngate.content.Trees;
import dev.turngate.export.DeliveryStatus;
import dev.turngate.export.ExporterRunner;
import dev.turngate.export.ParkedItems;
import dev.turngate.http.Refusal;
import dev.turngate.http.Response;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.Text;
import dev.turngate.settings.ConfigException;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;

/** The operator's commands. They cover all projects. */
final class AdminApi {
  static final String PATH = "/v1/admin";

  private static final String EXPORTER = PATH + "/exporters/{exporter}";

  private interface Command {
    ObjectNode run(Call call) throws IOException, InterruptedException;
  }

  private final Operator operator;

  AdminApi(Operator operator) {
    this.operator = operator;
  }

  List<Operation> operations() {
    return List.of(
        command("GET", PATH + "/status", call -> status()),
        command("POST", PATH + "/reload", call -> reload()),
        command("DELETE", EXPORTER + "/backlog", call -> count(operator.dropBacklog(runner(call)))),
        command("GET", EXPORTER + "/parked", this::listParked).taking("limit"),
        command(
            "POST",
            EXPORTER + "/parked/resend",
            call -> count(runner(call).resendParked()).put("left", parked(call).count())),
        command("DELETE", EXPORTER + "/parked", call -> count(parked(call).clear())),
        new Operation("GET", PATH + "/backup", Scope.ADMIN, call -> backup()));
  }

  private ObjectNode reload() throws InterruptedException {
    ObjectNode reply = Trees.JSON.createObjectNode();
    try {
      operator.reload().forEach(reply.putArray("needs_restart")::add);
    } catch (ConfigException | IOException e) {
      throw new Refusal(
          Refusal.Reason.MALFORMED, "The settings stay as they were: " + e.getMessage());
    }
    return reply;
  }

  private Response backup() {
    try {
      operator.checkBackup();
    } catch (IOException e) {
      throw new Refusal(Refusal.Reason.STORAGE, String.valueOf(e.getMessage()));
    }
    return Response.streaming("application/zip", operator::backUp);
  }

  private static Operation command(String method, String path, Command command) {
    return new Operation(
        method,
        path,
        Scope.ADMIN,
        call -> {
          try {
            return call.json(command.run(call));
          } catch (IOException | InterruptedException e) {
            throw new Refusal(Refusal.Reason.INTERNAL, String.valueOf(e.getMessage()));
          }
        });
  }

  private ObjectNode status() throws IOException {
    ObjectNode status = Trees.JSON.createObjectNode().put("version", operator.version());
    Operator.Space space = operator.space();
    status.put("refusing", space.shortage());
    ObjectNode disk =
        status
            .putObject("disk")
            .put("max_journal_bytes", space.maxJournalBytes())
            .put("free_bytes", space.freeBytes())
            .put("min_free_bytes", space.minFreeBytes())
            .put(
                "seconds_left",
                Double.isFinite(space.secondsLeft())
                    ? Long.valueOf((long) space.secondsLeft())
                    : null);
    space.used().forEach(disk.putObject("used_bytes")::put);
    ArrayNode exporters = status.putArray("exporters");
    for (ExporterRunner runner : operator.runners()) {
      DeliveryStatus.LastError trouble = runner.lastError();
      exporters
          .addObject()
          .put("name", runner.name)
          .put("lag_bytes", runner.lagBytes())
          .put("lag_seconds", runner.lagSeconds())
          .put("parked", runner.parked.count())
          .put("parked_refusal", runner.parked.lastRefusal())
          .put("last_error", trouble == null ? null : trouble.message())
          .put("last_error_ms", trouble == null ? null : trouble.millis());
    }
    return status;
  }

  private ObjectNode listParked(Call call) throws IOException {
    ObjectNode list = count(parked(call).count()).put("file", parked(call).file().toString());
    list.putArray("data")
        .addAll(
            parked(call)
                .first(
                    call.limit(),
                    entry -> {
                      ObjectNode item =
                          Trees.JSON
                              .createObjectNode()
                              .put("signal", entry.signal().label())
                              .put("bytes", entry.item().bytes().length())
                              .put("refusal", Shapes.orNull(entry.refusal()));
                      if (entry.signal() == Signal.TRACES) {
                        var span = new SpanView(entry.item());
                        item.put("trace_id", span.traceId().hex())
                            .put("span_id", SpanId.hex(span.spanId()))
                            .put("name", Text.head(span.name(), 100));
                      }
                      return item;
                    }));
    return list;
  }

  private ExporterRunner runner(Call call) {
    return operator.runners().stream()
        .filter(each -> each.name.equals(call.variable("exporter")))
        .findFirst()
        .orElseThrow(
            () ->
                new Refusal(
                    Refusal.Reason.NOT_FOUND,
                    "No such exporter; there are "
                        + operator.runners().stream()
                            .map(each -> each.name)
                            .collect(Collectors.joining(", "))));
  }

  private ParkedItems parked(Call call) {
    return runner(call).parked;
  }

  private static ObjectNode count(long count) {
    return Trees.JSON.createObjectNode().put("count", count);
  }
}

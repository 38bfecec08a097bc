package dev.turngate.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Trees;
import dev.turngate.http.Outbound;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "parked",
    description = "List the spans that providers refused, or resend or delete them.")
final class ParkedCommand implements Callable<Integer> {
  @Mixin Remote gateway = new Remote();
  @Mixin Output output = new Output();

  @Parameters(
      arity = "0..1",
      paramLabel = "EXPORTER",
      description = "If left out, every exporter that has some.")
  @Nullable String exporter;

  @ArgGroup Action action = new Action();

  static final class Action {
    @Option(names = "--resend", description = "Try each again. Exits with 1 if any stays parked.")
    boolean resend;

    @Option(names = "--delete", description = "Give them up.")
    boolean delete;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<String> names =
        exporter != null
            ? List.of(exporter)
            : gateway
                .get("/v1/admin/status")
                .path("exporters")
                .valueStream()
                .filter(each -> each.path("parked").asLong() > 0)
                .map(each -> each.path("name").asText())
                .toList();
    ObjectNode replies = Trees.JSON.createObjectNode();
    for (String name : names) {
      String path = "/v1/admin/exporters/" + Outbound.escape(name) + "/parked";
      replies.set(
          name,
          action.resend
              ? gateway.call("POST", path + "/resend")
              : action.delete ? gateway.call("DELETE", path) : gateway.get(path + "?limit=100"));
    }
    if (!output.asJson(replies)) {
      replies.forEachEntry(this::print);
      if (names.isEmpty()) {
        Output.line("Nothing is parked.");
      }
    }
    return replies.valueStream().anyMatch(reply -> reply.path("left").asLong() > 0) ? 1 : 0;
  }

  private void print(String name, JsonNode reply) {
    String count = name + ": " + Output.count(reply.path("count"));
    if (action.resend || action.delete) {
      Output.line(
          count
              + (action.delete
                  ? " deleted"
                  : " delivered, " + Output.count(reply.path("left")) + " refused again"));
      return;
    }
    Output.line(count + " in " + reply.path("file").asText());
    var rows = new ArrayList<>(List.of(List.of("TRACE", "SPAN", "SIZE", "NAME", "REFUSAL")));
    for (JsonNode item : reply.path("data")) {
      rows.add(
          List.of(
              item.path("trace_id").asText(),
              item.path("span_id").asText(),
              Output.bytes(item.path("bytes").asLong()),
              item.path("name").asText(item.path("signal").asText()),
              item.path("refusal").asText("")));
    }
    Output.table(rows);
  }
}

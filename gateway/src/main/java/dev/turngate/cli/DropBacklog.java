package dev.turngate.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.http.Outbound;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "drop-backlog",
    description = "Give up all that one exporter has yet to deliver. This cannot be undone.")
final class DropBacklog implements Callable<Integer> {
  @Mixin Remote gateway = new Remote();
  @Mixin Output output = new Output();

  @Parameters(
      paramLabel = "EXPORTER",
      description = "As in the configuration, such as otlp_http/vendor.")
  String exporter = "";

  @Override
  public Integer call() throws IOException, InterruptedException {
    JsonNode reply =
        gateway.call("DELETE", "/v1/admin/exporters/" + Outbound.escape(exporter) + "/backlog");
    if (!output.asJson(reply)) {
      Output.line(exporter + ": " + Output.count(reply.path("count")) + " dropped");
    }
    return 0;
  }
}

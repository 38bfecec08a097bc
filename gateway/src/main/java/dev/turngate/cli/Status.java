package dev.turngate.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "status",
    description =
        "Show each exporter's lag, last error and parked count, and what uses the disk. Exits with 1 while spans are refused.")
final class Status implements Callable<Integer> {
  @Mixin Remote gateway = new Remote();
  @Mixin Output output = new Output();

  @Override
  public Integer call() throws IOException, InterruptedException {
    JsonNode status = gateway.get("/v1/admin/status");
    if (!output.asJson(status)) {
      print(status);
    }
    return status.hasNonNull("refusing") ? 1 : 0;
  }

  private static void print(JsonNode status) {
    Output.line(
        "Turngate "
            + status.path("version").asText()
            + (status.hasNonNull("refusing")
                ? " is refusing spans: " + status.get("refusing").asText()
                : " is accepting spans"));
    var rows =
        new ArrayList<>(List.of(List.of("EXPORTER", "BACKLOG", "BEHIND", "PARKED", "LAST ERROR")));
    for (JsonNode each : status.path("exporters")) {
      rows.add(
          List.of(
              each.path("name").asText(),
              Output.bytes(each.path("lag_bytes").asLong()),
              Output.duration(1000 * each.path("lag_seconds").asDouble()),
              Output.count(each.path("parked")),
              each.hasNonNull("last_error")
                  ? Output.time(each.get("last_error_ms").asLong())
                      + " "
                      + each.get("last_error").asText()
                  : "none"));
    }
    Output.line("");
    Output.table(rows);
    for (JsonNode each : status.path("exporters")) {
      if (each.hasNonNull("parked_refusal")) {
        Output.line(
            each.path("name").asText()
                + " last parked an item for "
                + each.get("parked_refusal").asText());
      }
    }
    JsonNode disk = status.path("disk");
    Output.line("");
    Output.line(
        "Disk: "
            + disk.path("used_bytes")
                .propertyStream()
                .map(use -> use.getKey() + " " + Output.bytes(use.getValue().asLong()))
                .collect(Collectors.joining(", ")));
    Output.line(
        "The journals may take %s. %s is free, of which %s is kept back."
            .formatted(
                Output.bytes(disk.path("max_journal_bytes").asLong()),
                Output.bytes(disk.path("free_bytes").asLong()),
                Output.bytes(disk.path("min_free_bytes").asLong())));
    if (disk.at("/used_bytes/set_aside").asLong() > 0) {
      Output.line(
          "The gateway failed on some records and set them aside in its data folder. Its log has the cause.");
    }
    if (disk.path("seconds_left").asLong() > 0) {
      Output.line(
          "At this rate there is room for "
              + Output.duration(1000.0 * disk.get("seconds_left").asLong())
              + ".");
    }
  }
}

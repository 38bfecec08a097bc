package dev.turngate.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Metadata;
import dev.turngate.settings.ConfigException;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "erase",
    description =
        "Erase one user's turns, and keep them from being stored or sent on again. This cannot be undone.")
final class Erase implements Callable<Integer> {
  static final class Whose {
    @Option(names = "--user", paramLabel = "ID", description = "The turns with this user.id.")
    @Nullable String user;

    @Option(
        names = "--metadata",
        paramLabel = "KEY=VALUE",
        description = "The turns with this pair.")
    String pair = "";
  }

  @Mixin Remote gateway = new Remote();
  @Mixin Output output = new Output();

  @ArgGroup(multiplicity = "1")
  Whose whose = new Whose();

  @Option(
      names = "--yes",
      description = "Erase them. Without it, the command only says what it would erase.")
  boolean yes;

  @Override
  public Integer call() throws IOException, InterruptedException {
    String[] pair =
        whose.user == null ? whose.pair.split("=", 2) : new String[] {Metadata.USER, whose.user};
    if (pair.length < 2 || pair[0].isEmpty() || pair[1].isEmpty()) {
      throw new ConfigException("give --user ID or --metadata KEY=VALUE, with nothing left empty");
    }
    ObjectNode request = Trees.JSON.createObjectNode().put("dry_run", !yes);
    request.putObject("metadata").put(pair[0], pair[1]);
    JsonNode reply = gateway.post("/v1/erasures", request);
    if (!output.asJson(reply)) {
      print(reply);
    }
    if (!reply.path("complete").asBoolean()) {
      throw new IOException(
          "a route's privacy hides "
              + pair[0]
              + " from the store, so the turns that came by that route cannot be found");
    }
    return 0;
  }

  private void print(JsonNode reply) {
    long turns = reply.path("turns").asLong();
    Output.line(
        (yes ? "Erased " : "Would erase ")
            + Output.plural(turns, "turn")
            + (turns == 0 ? "." : ", of these traces:"));
    reply.path("trace_ids").forEach(id -> Output.line("  " + id.asText()));
    if (turns > 0) {
      String exporters =
          reply
              .path("exporters")
              .valueStream()
              .map(JsonNode::asText)
              .collect(Collectors.joining(", "));
      Output.line(
          exporters.isEmpty()
              ? "No exporter has been sent any of them."
              : "These exporters have been sent some, so erase them there too: " + exporters);
    }
    JsonNode clearBy = reply.path("journals_clear_by_ms");
    if (!yes) {
      Output.line("Nothing was erased. Add --yes to erase.");
    } else if (clearBy.isNumber()) {
      Output.line(
          "The journals' copies will be gone by "
              + Output.time(clearBy.asLong())
              + ", unless an exporter is still behind then.");
    } else {
      Output.line(
          "The journals' copies will be gone when the retention of their Kafka topics ends.");
    }
  }
}

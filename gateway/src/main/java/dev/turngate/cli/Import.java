package dev.turngate.cli;

import dev.turngate.content.Trees;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    description =
        "Send trace files to a gateway: OTLP as JSON, JSON lines or protobuf, a saved page of traces or Tempo's export, plain or in gzip or zstd.")
final class Import implements Callable<Integer> {
  @Mixin Remote gateway = new Remote();
  @Mixin Output output = new Output();

  @Parameters(paramLabel = "FILE", description = "- or none is standard input.")
  List<Path> files = List.of(Path.of("-"));

  private long spans;
  private long logs;
  private long rejected;

  @Override
  public Integer call() throws IOException, InterruptedException {
    try (var progress = new Progress()) {
      for (Path file : files) {
        String of = Files.isRegularFile(file) ? " of " + Output.bytes(Files.size(file)) : "";
        TraceFiles.read(
            file,
            bytes ->
                progress.show(
                    () ->
                        file
                            + ": "
                            + Output.bytes(bytes)
                            + of
                            + ", "
                            + Output.plural(spans, "span")),
            (signal, request) -> {
              long dropped = gateway.export(signal, request);
              long kept = Requests.items(request).size() - dropped;
              if (signal == Signal.TRACES) {
                rejected += dropped;
                spans += kept;
              } else {
                logs += kept;
              }
            });
      }
    } catch (IOException e) {
      throw spans == 0
          ? e
          : new IOException(
              e.getMessage()
                  + " ("
                  + Output.plural(spans, "span")
                  + " went in before that; importing them again is safe)",
              e);
    }
    if (!output.asJson(
        Trees.JSON
            .createObjectNode()
            .put("imported", spans)
            .put("rejected", rejected)
            .put("logs", logs))) {
      Output.line(
          "Imported "
              + Output.plural(spans, "span")
              + (logs == 0 ? "" : " and " + Output.plural(logs, "log record"))
              + (rejected == 0 ? "." : ", and left out " + rejected + " with impossible ids."));
    }
    return rejected == 0 ? 0 : 1;
  }
}

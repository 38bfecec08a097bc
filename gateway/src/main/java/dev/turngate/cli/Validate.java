package dev.turngate.cli;

import dev.turngate.access.Grant;
import dev.turngate.config.Config;
import dev.turngate.config.ConfigFile;
import dev.turngate.config.ExporterConfig;
import dev.turngate.dialect.Dialects;
import dev.turngate.otlp.Envelope;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.TraceId;
import dev.turngate.privacy.Privacy;
import dev.turngate.route.Route;
import dev.turngate.route.Subject;
import dev.turngate.turn.Summary;
import dev.turngate.turn.TraceTurns;
import dev.turngate.turn.Turn;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.Versions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "validate",
    description =
        "Check a configuration, and start nothing. Given trace files, show where each turn would go.")
final class Validate implements Callable<Integer> {
  @Option(names = "--config", paramLabel = "FILE", required = true, description = "The YAML file.")
  Path file = Path.of("");

  @Option(names = "--project", description = "The project that the traces would be sent to.")
  String project = Grant.DEFAULT_PROJECT;

  @Parameters(paramLabel = "TRACES", description = "Files of OTLP spans; - is standard input.")
  List<Path> traces = List.of();

  private static final class Trace {
    final Versions spans = new Versions();
    final Map<Long, Envelope> envelopes = new HashMap<>();
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Config config = ConfigFile.load(file, System.getenv());
    Output.line(
        "The configuration is valid. It exports to "
            + config.exporters().stream()
                .map(ExporterConfig::name)
                .collect(Collectors.joining(", "))
            + ".");
    config.unrouted().forEach(name -> Output.line("No route names " + name + "."));
    var dialects = new Dialects(config.conventions());
    dialects.setPrices(config.prices());
    Map<TraceId, Trace> found = new LinkedHashMap<>();
    for (Path each : traces) {
      TraceFiles.read(
          each,
          bytes -> {},
          (signal, request) ->
              Requests.forEach(
                  signal == Signal.TRACES ? request : Slice.EMPTY,
                  item -> {
                    var span = new SpanView(item);
                    if (span.spanId() != 0) {
                      Trace trace = found.computeIfAbsent(span.traceId(), id -> new Trace());
                      trace.spans.offer(dialects.read(span));
                      trace.envelopes.put(span.spanId(), item.envelope());
                    }
                  }));
    }
    found.forEach(
        (id, trace) -> {
          var whole = new Turn(id, trace.spans);
          for (Turn turn : new TraceTurns(whole).all()) {
            boolean hasTop =
                !turn.summary().isAgentWork()
                    || whole.hasLocalTop()
                    || (whole.hasTop() && turn.hasOwnTop());
            explain(
                config.routes(),
                new Subject(
                    new TurnKey(project, id),
                    turn,
                    false,
                    hasTop,
                    step ->
                        Objects.requireNonNull(trace.envelopes.get(step.id()))
                            .resourceAttributes()),
                whole.isWhole());
          }
        });
    return 0;
  }

  private static void explain(List<Route> routes, Subject subject, boolean isWhole) {
    Summary turn = subject.turn().summary();
    Output.line("");
    Output.line(
        "trace "
            + subject.key().traceId().hex()
            + ": "
            + (turn.isAgentWork()
                ? "session %s, agent %s, %s, %s tokens"
                    .formatted(
                        turn.sessionId(),
                        subject.hasTop() ? turn.agentId() : "unknown",
                        turn.outcome().label(),
                        turn.usage().total() < 0 ? "unknown" : turn.usage().total())
                : "no agent work"));
    Set<String> served = new HashSet<>();
    for (int i = 0; i < routes.size(); i++) {
      Route route = routes.get(i);
      List<String> destinations =
          route.takes(subject)
              ? route.to().stream().filter(name -> !served.contains(name)).toList()
              : List.of();
      served.addAll(destinations);
      if (!destinations.isEmpty()) {
        String privacy =
            !isWhole
                ? " (not whole, so under the strictest privacy)"
                : route.privacy().drop()
                    ? " (without content)"
                    : route.privacy().equals(Privacy.NONE) ? "" : " (redacted or trimmed)";
        Output.line("  routes[" + i + "] -> " + String.join(", ", destinations) + privacy);
      }
    }
    if (served.isEmpty()) {
      Output.line("  no route takes it");
    }
  }
}

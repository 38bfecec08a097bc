package dev.turngate.bench;

import dev.turngate.gateway.Scratch;
import dev.turngate.load.GatewayProcess;
import dev.turngate.load.HttpLink;
import dev.turngate.load.LoadTest;
import dev.turngate.load.Senders;
import dev.turngate.load.ShortTurns;
import dev.turngate.load.Sink;
import dev.turngate.load.Workload;
import dev.turngate.otlp.Signal;
import dev.turngate.receive.GrpcServer;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ServerCalls;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code bench-features} command. docs/performance.md has the method. */
@Command(
    name = "bench-features",
    showDefaultValues = true,
    description = "Measure what each optional part adds to the CPU of forwarding.")
public final class FeatureBench implements Callable<Integer> {
  private static final String FORWARD = "exporters: {otlp_http: {endpoint: '%1$s'}}\n";
  private static final String FILTER =
      "filter: {drop: 'span.attributes[\"db.system.name\"] != null || span.attributes[\"http.route\"] != null'}";

  /**
   * In the settings, the first argument is an OTLP/HTTP destination and the second an OTLP/gRPC
   * one.
   */
  private record Case(String name, boolean isMostlyPlain, String yaml) {}

  private static final List<Case> CASES =
      List.of(
          new Case("plain", true, FORWARD),
          new Case("plain-filtered", true, FORWARD + "processors: {" + FILTER + "}"),
          new Case("forward", false, FORWARD),
          new Case(
              "processors",
              false,
              FORWARD
                  + "processors: {"
                  + FILTER
                  + ", resource: {attributes: [{key: a, value: b, action: upsert}]}, attributes: {actions: [{key: gen_ai.tool.name, action: hash}]}}"),
          new Case(
              "alerts",
              false,
              FORWARD
                  + "alerts: [{name: a, when: 'turn.loops > 9 || turn.silence > duration(\"5m\")', webhook: {url: '%1$s'}}]"),
          new Case(
              "grpc", false, "exporters: {otlp_grpc: {endpoint: '%2$s', tls: {insecure: true}}}"),
          new Case("parquet", false, "exporters: {parquet: {path: lake, interval: 2s}}"));

  @Option(names = "--warmup", description = "Seconds before measuring.")
  int warmupSeconds = 30;

  @Option(names = "--seconds", description = "Seconds to measure.")
  int seconds = 10;

  @Parameters(paramLabel = "CASE", description = "By default all.")
  List<String> chosen = List.of();

  @Override
  public Integer call() throws IOException, InterruptedException {
    for (Case each : CASES) {
      if (chosen.isEmpty() || chosen.contains(each.name())) {
        measure(each);
      }
    }
    return 0;
  }

  private void measure(Case chosenCase) throws IOException, InterruptedException {
    Server grpc = grpcSink();
    try (var scratch = Scratch.create("turngate-bench-");
        var sink = new Sink();
        var gateway =
            new GatewayProcess(
                scratch.folder(),
                chosenCase.yaml().formatted(sink.url(), "127.0.0.1:" + grpc.getPort()),
                List.of())) {
      var senders =
          new Senders(
              new HttpLink(gateway.url()),
              () ->
                  chosenCase.isMostlyPlain()
                      ? new PlainTraces()
                      : Workload.of(Workload.Kind.LEAN, ShortTurns.USUAL_TURNS),
              4,
              chosenCase.isMostlyPlain() ? 40_000 : 10_000);
      senders.warmUp(warmupSeconds);
      long spans = -senders.spans.sum();
      Duration before = gateway.cpu();
      senders.runFor(seconds);
      spans += senders.spans.sum();
      LoadTest.print(
          "%-15s %,7d spans a second, %5.1f us of CPU each, %d s behind",
          chosenCase.name(),
          spans / seconds,
          gateway.cpu().minus(before).toNanos() / 1e3 / spans,
          gateway.metric("exporter_lag_seconds"));
      senders.stop();
    } finally {
      grpc.shutdownNow();
    }
  }

  private static Server grpcSink() throws IOException {
    var export = GrpcServer.export(Signal.TRACES);
    return NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
        .addService(
            ServerServiceDefinition.builder(Objects.requireNonNull(export.getServiceName()))
                .addMethod(
                    export,
                    ServerCalls.asyncUnaryCall(
                        (request, reply) -> {
                          reply.onNext(InputStream.nullInputStream());
                          reply.onCompleted();
                        }))
                .build())
        .build()
        .start();
  }
}

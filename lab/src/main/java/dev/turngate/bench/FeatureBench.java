package dev.turngate.bench;

import dev.turngate.journal.Scratch;
import dev.turngate.load.GatewayProcess;
import dev.turngate.load.HttpLink;
import dev.turngate.load.Link;
import dev.turngate.load.LoadTest;
import dev.turngate.load.Senders;
import dev.turngate.load.Sink;
import dev.turngate.load.Traffic;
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
import picocli.CommandLine.Mixin;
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
  private record Case(String name, boolean isMostlyPlain, String yaml) {
    Case(String name, String yaml) {
      this(name, false, yaml);
    }
  }

  private static final List<Case> CASES =
      List.of(
          new Case("plain", true, FORWARD),
          new Case("plain-filtered", true, FORWARD + "processors: {" + FILTER + "}"),
          new Case("as-sent", "exporters: {otlp_http: {endpoint: '%1$s', normalize: false}}"),
          new Case("forward", FORWARD),
          new Case("drop", FORWARD + "routes: [{to: [otlp_http], content: drop}]"),
          new Case("trim", FORWARD + "routes: [{to: [otlp_http], max_value_size: 1KiB}]"),
          new Case(
              "redact",
              FORWARD
                  + "routes: [{to: [otlp_http], redact: {keys: [password], builtin: [api_keys, emails, card_numbers, phone_numbers]}}]"),
          new Case("json", "exporters: {otlp_http: {endpoint: '%1$s', encoding: json}}"),
          new Case("file", "exporters: {file: {path: spans.jsonl}}"),
          new Case("sessions", "exporters: {sessions: {}}"),
          new Case(
              "processors",
              FORWARD
                  + "processors: {"
                  + FILTER
                  + ", resource: {attributes: [{key: a, value: b, action: upsert}]}, attributes: {actions: [{key: gen_ai.tool.name, action: hash}]}}"),
          new Case(
              "alerts",
              FORWARD
                  + "alerts: [{name: a, when: 'turn.loops > 9 || turn.silence > duration(\"5m\")', webhook: {url: '%1$s'}}]"),
          new Case("grpc", "exporters: {otlp_grpc: {endpoint: '%2$s', tls: {insecure: true}}}"),
          new Case("parquet", "exporters: {parquet: {path: lake, interval: 2s}}"));

  @Mixin Traffic traffic = new Traffic();

  @Parameters(paramLabel = "CASE", description = "By default all.")
  List<String> chosen = List.of();

  @Override
  public Integer call() throws IOException, InterruptedException {
    traffic.check();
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
      Link link = new HttpLink(gateway.url());
      Senders senders =
          chosenCase.isMostlyPlain()
              ? new Senders(link, PlainTraces::new, 4, 40_000)
              : traffic.start(link);
      senders.warmUp(traffic.warmupSeconds);
      long spans = -senders.spans.sum();
      Duration before = gateway.cpu();
      senders.runFor(traffic.seconds);
      spans += senders.spans.sum();
      LoadTest.print(
          "%-15s %,7d spans a second, %5.1f us of CPU each, %d s behind",
          chosenCase.name(),
          spans / traffic.seconds,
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

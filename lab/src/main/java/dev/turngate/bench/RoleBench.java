package dev.turngate.bench;

import dev.turngate.chaos.Cluster;
import dev.turngate.load.Child;
import dev.turngate.load.GatewayProcess;
import dev.turngate.load.HttpLink;
import dev.turngate.load.LoadTest;
import dev.turngate.load.Senders;
import dev.turngate.load.Sink;
import dev.turngate.load.Traffic;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** The {@code bench-roles} command. docs/cluster.md has the method. */
@Command(
    name = "bench-roles",
    showDefaultValues = true,
    description = "Measure what each role of a cluster costs per span.")
public final class RoleBench implements Callable<Integer> {
  @Mixin Traffic traffic = new Traffic();

  @Override
  public Integer call() throws IOException, InterruptedException {
    traffic.check();
    try (var sink = new Sink();
        var cluster = new Cluster()) {
      Map<String, Child> parts = new LinkedHashMap<>();
      var urls = new ArrayList<URI>();
      for (String role : List.of("receive", "assemble", "export")) {
        GatewayProcess node =
            cluster.start(
                parts.size(), sink.exporter("gzip", true), "roles: [" + role + "]", List.of());
        parts.put(role, node);
        urls.add(node.url());
      }
      parts.put("Kafka", cluster.broker.process());
      parts.put("PostgreSQL", cluster.postgres.process());
      Senders senders = traffic.start(new HttpLink(urls.get(0)));
      try {
        senders.warmUp(traffic.warmupSeconds);
        long before = cluster.storedSpans();
        long sentBefore = senders.spans.sum();
        Map<String, Duration> used = new HashMap<>();
        for (var part : parts.entrySet()) {
          used.put(part.getKey(), part.getValue().cpu());
        }
        senders.runFor(traffic.seconds);
        long spans = cluster.storedSpans() - before;
        long sent = senders.spans.sum() - sentBefore;
        LoadTest.print(
            "%,d spans a second were sent, and %,d stored",
            sent / traffic.seconds, spans / traffic.seconds);
        for (var part : parts.entrySet()) {
          LoadTest.print(
              "%-11s %6.1f us of CPU per span",
              part.getKey(),
              part.getValue().cpu().minus(used.get(part.getKey())).toNanos()
                  / 1e3
                  / (part.getKey().matches("export|PostgreSQL") ? spans : sent));
        }
      } finally {
        senders.stop();
      }
      Scale.expect("stored spans", senders.spans.sum(), cluster::storedSpans);
      Scale.expect("spans at the sink", senders.spans.sum(), sink::spans);
    }
    return 0;
  }
}

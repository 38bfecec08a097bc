package dev.turngate.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turngate.journal.Disk;
import dev.turngate.journal.Scratch;
import dev.turngate.load.GatewayProcess;
import dev.turngate.load.Http;
import dev.turngate.load.HttpLink;
import dev.turngate.load.Link;
import dev.turngate.load.LoadTest;
import dev.turngate.load.Senders;
import dev.turngate.load.ShortTurns;
import dev.turngate.load.Workload;
import dev.turngate.otlp.Slice;
import dev.turngate.testing.Service;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The {@code chaos} command. docs/durability.md has the method. */
@Command(
    name = "chaos",
    showDefaultValues = true,
    description =
        "Break a scratch gateway under load, then check every acknowledged span at every destination.")
public final class Chaos implements Callable<Integer> {
  private static final String CONFIG =
      """
      data_dir: '%1$s/data'
      %6$s
      exporters:
        %8$s
        file: {path: traces.jsonl}
        parquet: {path: lake, interval: 300ms}
        otlp_http/steady: {endpoint: "http://127.0.0.1:%2$d", normalize: false, compression: none}
        otlp_http/picky: {endpoint: "http://127.0.0.1:%4$d", normalize: false, compression: none}
        otlp_http/flaky: {endpoint: "http://127.0.0.1:%3$d", normalize: false, compression: none, timeout: 2s, retry_on_failure: {max_interval: 1s}}
        otlp_http/routed: {endpoint: "http://127.0.0.1:%5$d", compression: none}
      routes: [%7$s, {to: [%9$sfile, parquet, otlp_http/steady, otlp_http/picky, otlp_http/flaky]}]
      """;

  private static final String TURNS =
      "turns: {grace: 300ms, idle_timeout: %ds, late_window: 20s}"
          .formatted(LongTurns.IDLE_TIMEOUT.toSeconds());
  private static final String CONDITIONAL_ROUTE =
      "{when: 'turn.agent != \"%s\"', to: [otlp_http/routed]}"
          .formatted(LongTurns.CONFIDENTIAL_AGENT);
  private static final long MAX_SMALL_DISK_BYTES = 2L << 30;
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final int TURNS_AT_ONCE = 4;
  private static final int NODES = 3;

  /** One machine begins with one partition, and gains the others between kills. */
  private static final int MAX_PARTITIONS = 3;

  private static final List<String> QUICK_JVM = List.of("-Xmx256m", "-XX:TieredStopAtLevel=1");

  @Option(names = "--kills", description = "How often the process is killed.")
  int kills = 200;

  @Option(names = "--seconds", description = "Of load after the last kill.")
  int seconds = 3;

  @Option(names = "--rate", description = "Spans a second.")
  long rate = 1000;

  @Option(names = "--seed", description = "For the choice and timing of faults.")
  long seed = 1;

  @Option(names = "--down", description = "Keep one provider down until the load ends.")
  boolean down;

  @Option(
      names = "--no-store",
      description = "Leave the session store out, so that the turn journal takes its quick form.")
  boolean noStore;

  @Option(
      names = "--small-disk",
      paramLabel = "FOLDER",
      description =
          "On a file system of its own, of at most 2 GiB. It takes the data, and is filled now and then.")
  @Nullable Path smallDisk;

  @Option(
      names = "--cluster",
      description = "Three nodes, a broker and a database, any of which is killed.")
  boolean cluster;

  private final Ledger ledger = new Ledger();
  private final Map<Integer, URI> urls = new ConcurrentHashMap<>();

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (cluster) {
      return breakCluster();
    }
    if (smallDisk != null && Files.getFileStore(smallDisk).getTotalSpace() > MAX_SMALL_DISK_BYTES) {
      throw new IOException(
          smallDisk + " is on a file system of over 2 GiB, which this will not fill");
    }
    try (var scratch = Scratch.create("turngate-chaos-");
        var disk =
            new Scratch(
                Files.createTempDirectory(
                    smallDisk == null ? scratch.folder() : smallDisk.toAbsolutePath(), "disk"));
        var steady = new Destination(ledger);
        var flaky = new Destination(ledger);
        var routed = new Destination(ledger);
        var picky = new Destination(ledger)) {
      routed.account.getsAll = false;
      routed.account.isNormalized = true;
      picky.refusesOne = true;
      String yaml =
          CONFIG.formatted(
              disk.folder(),
              steady.port(),
              flaky.port(),
              picky.port(),
              routed.port(),
              TURNS,
              CONDITIONAL_ROUTE,
              noStore ? "" : "sessions: {}",
              noStore ? "" : "sessions, ");
      flaky.behaviour = down ? Destination.Behaviour.FAILS : Destination.Behaviour.WELL;
      var senders =
          new Senders(
              new Recorded(), () -> new ShortTurns(Workload.Kind.LEAN, TURNS_AT_ONCE), 4, rate);
      var longTurns = new LongTurns(new Recorded(), ledger);
      longTurns.start();
      var random = new SplittableRandom(seed);
      for (int i = 0; i < kills; i++) {
        var gateway =
            new GatewayProcess(
                scratch.folder(),
                yaml + "journal: {partitions: " + (1 + MAX_PARTITIONS * i / kills) + "}",
                QUICK_JVM);
        try {
          injectFaults(gateway, flaky, disk.folder(), random);
          gateway.checkAlive();
        } finally {
          gateway.kill();
          removeLibraries(scratch.folder());
        }
      }
      try (var gateway = new GatewayProcess(scratch.folder(), yaml, List.of("-Xmx256m"))) {
        URI url = gateway.url();
        urls.put(0, url);
        TimeUnit.SECONDS.sleep(seconds);
        longTurns.stop();
        senders.stop();
        System.out.printf(
            Locale.ROOT,
            "%d kills; the steady provider had all %.1f s after the last span%n",
            kills,
            await(() -> steady.account.missing() == 0));
        flaky.behaviour = Destination.Behaviour.WELL;
        await(
            () ->
                Http.metric(url, "turns_open ")
                        + Http.metric(url, "intake_lag_bytes")
                        + Http.metric(url, "exporter_lag_bytes")
                    == 0);
        var audit = new Audit(ledger);
        audit.check("steady", steady.account, kills > 0);
        audit.check("routed", routed.account, kills > 0);
        audit.check("flaky", flaky.account, true);
        audit.checkParked("picky", picky.account, disk.folder().resolve("data/parked"), kills > 0);
        audit.checkFile(scratch.folder().resolve("traces.jsonl"));
        if (!noStore) {
          audit.checkStore(url);
        }
        audit.checkArchive(scratch.folder().resolve("lake"));
        return audit.isSound() ? 0 : 1;
      }
    }
  }

  /**
   * The broker, the database and a node take turns, in an order of chance. Nodes come back with
   * empty disks.
   */
  private int breakCluster() throws IOException, InterruptedException {
    try (var steady = new Destination(ledger);
        var routed = new Destination(ledger);
        var lake = Scratch.create("turngate-lake-");
        var servers = new Cluster()) {
      routed.account.getsAll = false;
      routed.account.isNormalized = true;
      String exporter =
          "otlp_http: {endpoint: 'http://127.0.0.1:%d', normalize: false, compression: none}, otlp_http/routed: {endpoint: 'http://127.0.0.1:%d', compression: none}, parquet: {path: '%s', interval: 1s}"
              .formatted(steady.port(), routed.port(), lake.folder());
      String turns =
          TURNS + "\nroutes: [" + CONDITIONAL_ROUTE + ", {to: [sessions, parquet, otlp_http]}]";
      for (int node = 0; node < NODES; node++) {
        urls.put(node, servers.start(node, exporter, turns, QUICK_JVM).url());
      }
      var senders =
          new Senders(
              new Recorded(), () -> new ShortTurns(Workload.Kind.LEAN, TURNS_AT_ONCE), 4, rate);
      var longTurns = new LongTurns(new Recorded(), ledger);
      longTurns.start();
      var random = new SplittableRandom(seed);
      var victims = new ArrayList<>(List.of(0, 1, 2, NODES, NODES + 1));
      for (int i = 0; i < kills; i++) {
        if (i % victims.size() == 0) {
          Collections.shuffle(victims, new Random(random.nextLong()));
        }
        Thread.sleep(2000 + random.nextInt(10_000));
        int victim = victims.get(i % victims.size());
        if (victim < NODES) {
          urls.put(victim, servers.start(victim, exporter, turns, QUICK_JVM).url());
        } else {
          Service service = victim == NODES ? servers.broker : servers.postgres;
          service.kill();
          Thread.sleep(random.nextInt(2000));
          service.start();
        }
      }
      senders.runFor(seconds);
      longTurns.stop();
      senders.stop();
      LoadTest.print(
          "%d kills; all had arrived %.1f s after the last span",
          kills,
          await(
              () ->
                  steady.account.missing() + routed.account.missing() == 0
                      && servers.storedSpans() >= ledger.spans()));
      await(() -> Audit.archivedSpans(lake.folder()) >= ledger.spans());
      var audit = new Audit(ledger);
      audit.checkArchive(lake.folder());
      audit.check("provider", steady.account, true);
      audit.check("routed", routed.account, true);
      audit.checkStore(Objects.requireNonNull(urls.get(0)));
      return audit.isSound() ? 0 : 1;
    }
  }

  /** A request that was acknowledged is never sent again, so a loss cannot be made good. */
  private final class Recorded extends Link {
    @Override
    public void deliver(Slice request) throws IOException, InterruptedException {
      ledger.sending(request);
      super.deliver(request);
      ledger.acknowledged(request);
    }

    @Override
    public boolean offer(Slice request) {
      try {
        List<URI> nodes = List.copyOf(urls.values());
        return !nodes.isEmpty()
            && new HttpLink(nodes.get(ThreadLocalRandom.current().nextInt(nodes.size())))
                .offer(request);
      } catch (IOException e) {
        return false;
      }
    }
  }

  /** Returns when it is time for the kill, which is now and then in the middle of the start. */
  private void injectFaults(
      GatewayProcess gateway, Destination flaky, Path disk, SplittableRandom random)
      throws IOException, InterruptedException {
    if (!down) {
      var behaviours = List.of(Destination.Behaviour.values());
      flaky.behaviour =
          random.nextBoolean()
              ? Destination.Behaviour.WELL
              : behaviours.get(random.nextInt(behaviours.size()));
    }
    if (random.nextInt(8) == 0) {
      Thread.sleep(random.nextInt(1500));
      return;
    }
    URI url = gateway.url();
    urls.put(0, url);
    try (var socket = new Socket(url.getHost(), url.getPort())) {
      socket
          .getOutputStream()
          .write(
              "POST /v1/traces HTTP/1.1\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n{"
                  .getBytes(UTF_8));
      Thread.sleep(random.nextInt(2500));
      socket.setSoLinger(true, 0);
    }
    if (smallDisk != null && random.nextInt(4) == 0) {
      fill(disk.resolve("ballast"), random.nextInt(2000));
      Thread.sleep(random.nextInt(1000));
    }
  }

  /** Fills the disk to the last byte, and again whenever the gateway frees some. */
  private static void fill(Path ballast, long millis) throws IOException, InterruptedException {
    try (var out = Disk.open(ballast, StandardOpenOption.DELETE_ON_CLOSE)) {
      for (long deadline = System.nanoTime() + millis * 1_000_000, full = 0;
          full == 0 || System.nanoTime() < deadline; ) {
        try {
          out.write(ByteBuffer.allocate(1 << 20));
        } catch (IOException e) {
          full++;
          Thread.sleep(20);
        }
      }
    }
  }

  private static void removeLibraries(Path folder) throws IOException {
    try (var files = Files.newDirectoryStream(folder, "*.{so,lck,dylib,dll}")) {
      for (Path file : files) {
        Files.delete(file);
      }
    }
  }

  private interface Goal {
    boolean isReached() throws IOException;
  }

  /** Returns the seconds that it took. If it is never reached, the audit says what is missing. */
  private static double await(Goal goal) throws IOException, InterruptedException {
    long began = System.nanoTime();
    while (!goal.isReached() && System.nanoTime() - began < PATIENCE.toNanos()) {
      Thread.sleep(100);
    }
    return (System.nanoTime() - began) / 1e9;
  }
}

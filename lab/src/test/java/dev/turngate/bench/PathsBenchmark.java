package dev.turngate.bench;

import dev.turngate.dialect.Conventions;
import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Facts;
import dev.turngate.load.ShortTurns;
import dev.turngate.load.Workload;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.RequestWriter;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.TraceId;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.Enrichment;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Turn;
import dev.turngate.turn.Versions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** The stages that every span passes, in microseconds per span. Run it with scripts/jmh. */
@State(org.openjdk.jmh.annotations.Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@OperationsPerInvocation(PathsBenchmark.TURNS * 24)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(value = 1, jvmArgsAppend = "-XX:+UseSerialGC")
public class PathsBenchmark {
  static final int TURNS = 16;

  @Param({"LEAN", "PROMPTS"})
  public String workload;

  private final Dialects dialects = new Dialects(Conventions.DEFAULTS);
  private final Map<TraceId, List<Item>> turns = new HashMap<>();
  private final IdentityHashMap<Item, Facts> facts = new IdentityHashMap<>();
  private final RequestWriter request = new RequestWriter();
  private Slice proto;
  private Slice json;

  @Setup
  public void prepare() {
    var source = new ShortTurns(Workload.Kind.valueOf(workload), TURNS);
    List<Item> items =
        Stream.generate(source::next)
            .limit(ShortTurns.REQUESTS_PER_TURN)
            .flatMap(request -> Requests.items(request).stream())
            .toList();
    for (Item item : items) {
      var span = new SpanView(item);
      turns.computeIfAbsent(span.traceId(), id -> new ArrayList<>()).add(item);
      facts.put(item, dialects.read(span));
    }
    proto = Requests.encode(items);
    json = Encoding.JSON.encode(proto, Signal.TRACES.request());
  }

  @Benchmark
  public Slice checkProtobuf() {
    return Encoding.PROTO.decode(proto, Signal.TRACES.request());
  }

  @Benchmark
  public Slice convertJson() {
    return Encoding.JSON.decode(json, Signal.TRACES.request());
  }

  @Benchmark
  public void readDialects(Blackhole out) {
    Requests.forEach(proto, item -> out.consume(dialects.read(new SpanView(item))));
  }

  @Benchmark
  public void enrich(Blackhole out) {
    turns.forEach(
        (id, items) -> {
          var versions = new Versions();
          items.forEach(item -> versions.offer(facts.get(item)));
          Enrichment enrichment = new Turn(id, versions).enrichment("default", true);
          items.forEach(
              item ->
                  enrichment.append(item, facts.get(item).spanId(), false, request, more -> {}));
          out.consume(request.finish());
        });
  }

  @Benchmark
  public void encodeFacts(Blackhole out) {
    turns
        .values()
        .forEach(items -> out.consume(FactsCodec.encode(items.stream().map(facts::get).toList())));
  }

  @Benchmark
  public void compress(Blackhole out) {
    turns.values().forEach(items -> out.consume(Compressed.of(Requests.encode(items))));
  }
}

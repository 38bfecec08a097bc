package dev.turngate.bench;

import dev.turngate.dialect.Conventions;
import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.load.ShortTurns;
import dev.turngate.load.Workload;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.TraceId;
import dev.turngate.proto.JournalProto;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Turn;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.TurnState;
import dev.turngate.turn.Versions;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Sets the hand-written codecs of the journals against the generated code, in microseconds for a
 * turn of 24 spans.
 */
@State(org.openjdk.jmh.annotations.Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(value = 1, jvmArgsAppend = "-XX:+UseSerialGC")
public class RecordsBenchmark {
  private List<Facts> facts;
  private Revision revision;

  @Setup
  public void prepare() {
    var dialects = new Dialects(Conventions.DEFAULTS);
    List<Item> items =
        Stream.generate(new ShortTurns(Workload.Kind.LEAN, 1)::next)
            .limit(ShortTurns.REQUESTS_PER_TURN)
            .flatMap(request -> Requests.items(request).stream())
            .toList();
    facts = items.stream().map(item -> dialects.read(new SpanView(item))).toList();
    var versions = new Versions();
    facts.forEach(versions::offer);
    var key = new TurnKey("default", new TraceId(1, 2));
    revision =
        new Revision(
            key,
            1,
            2,
            3,
            4,
            Revision.Kind.CLOSED,
            Map.of("otlp_http", 5),
            new Revision.Release(
                TurnState.FINAL,
                Set.of(),
                Set.of(),
                0,
                Slice.EMPTY,
                Set.of(),
                Revision.Release.ORIGINAL),
            new Turn(key.traceId(), versions).summary(),
            items.size(),
            FactsCodec.encode(facts),
            Compressed.EMPTY,
            Revision.Sources.NONE,
            Compressed.of(Requests.encode(items)),
            null,
            null);
  }

  @Benchmark
  public ExportRecord revisionRoundTrip() {
    ByteBuffer bytes = revision.encode();
    return ExportRecord.decode(
        new Slice(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining()));
  }

  @Benchmark
  public Compressed factsByHand() {
    return FactsCodec.encode(facts);
  }

  /**
   * This sets only the fields that these spans have, and leaves out the zstd frame, both of which
   * flatter it.
   */
  @Benchmark
  public byte[] factsGenerated() {
    var list = JournalProto.FactsList.newBuilder();
    for (Facts span : facts) {
      var out =
          JournalProto.Facts.newBuilder()
              .setSpanId(span.spanId())
              .setParentId(span.parentId())
              .setStartNanos(span.startNanos())
              .setDurationNanos(span.endNanos() - span.startNanos())
              .setOrigin(span.origin())
              .setBytes(span.bytes())
              .setDigest(span.digest())
              .setArguments(span.arguments())
              .setType(JournalProto.Facts.Type.GENERATION);
      if (span.usage().isKnown()) {
        out.setUsage(
            JournalProto.Usage.newBuilder()
                .setInput(span.usage().input())
                .setOutput(span.usage().output()));
      }
      Optional.ofNullable(span.get(Fact.SERVICE)).ifPresent(out::setService);
      Optional.ofNullable(span.get(Fact.SESSION_ID)).ifPresent(out::setSessionId);
      Optional.ofNullable(span.get(Fact.AGENT_NAME)).ifPresent(out::setAgentName);
      Optional.ofNullable(span.get(Fact.MODEL)).ifPresent(out::setModel);
      Optional.ofNullable(span.get(Fact.TOOL_NAME)).ifPresent(out::setToolName);
      list.addSpans(out);
    }
    return list.build().toByteArray();
  }
}

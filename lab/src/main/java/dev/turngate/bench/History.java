package dev.turngate.bench;

import dev.turngate.load.GatewayProcess;
import dev.turngate.load.HttpLink;
import dev.turngate.load.Prose;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Envelope;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.TraceId;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.util.ArrayList;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * Makes a long past of short turns, a second apart. Most sessions have four turns, and one has
 * every hundredth. Agents, models and users are skewed, so that some filters match much and some
 * little.
 */
final class History {
  static final String LONG_SESSION = "sess_long";
  static final int SPANS_PER_TURN = 3;
  static final long START_MILLIS = 1_700_000_000_000L;

  private static final Envelope ENVELOPE = Envelope.of("history", "load");
  private static final int ATTRIBUTES = Span.ATTRIBUTES_FIELD_NUMBER;

  private static final int TURNS_PER_REQUEST = 500;

  private final SplittableRandom random = new SplittableRandom(1);
  private long sent;

  static String session(long turn) {
    return turn % 100 == 0 ? LONG_SESSION : "sess_" + Long.toHexString(scatter(turn / 4));
  }

  static TraceId trace(long turn) {
    return new TraceId(scatter(turn), scatter(turn + 1));
  }

  private static long scatter(long number) {
    return (number + 1) * 0x9E3779B97F4A7C15L;
  }

  /** Adds so many turns to the gateway's store, and returns how many spans that was. */
  long fill(GatewayProcess gateway, long turns) throws IOException, InterruptedException {
    long from = sent;
    for (sent += turns; from < sent; from += TURNS_PER_REQUEST) {
      new HttpLink(gateway.url()).deliver(request(from, Math.min(sent, from + TURNS_PER_REQUEST)));
    }
    Scale.expect("stored spans", sent * SPANS_PER_TURN, gateway::stored);
    return turns * SPANS_PER_TURN;
  }

  private Slice request(long from, long to) {
    var spans = new ArrayList<Item>();
    for (long turn = from; turn < to; turn++) {
      String failure = random.nextInt(50) == 0 ? "timeout" : null;
      spans.add(
          span(
              turn,
              1,
              "invoke_agent",
              "gen_ai.agent.name",
              "agent_" + skewed(20),
              "session.id",
              session(turn),
              "user.id",
              "user_" + skewed(10_000),
              "error.type",
              failure,
              "gen_ai.input.messages",
              "[" + Prose.message("user", Prose.any(80, random)) + "]",
              "gen_ai.output.messages",
              "[" + Prose.message("assistant", Prose.any(240, random)) + "]"));
      spans.add(
          span(
              turn,
              2,
              "chat",
              "gen_ai.request.model",
              "model-" + skewed(8),
              "gen_ai.usage.input_tokens",
              "900",
              "gen_ai.usage.output_tokens",
              "60"));
      spans.add(
          span(
              turn,
              3,
              "execute_tool",
              "gen_ai.tool.name",
              "tool" + skewed(50),
              "gen_ai.tool.call.arguments",
              "{\"query\":\"" + Prose.any(40, random) + "\"}",
              "error.type",
              failure));
    }
    return Requests.encode(spans);
  }

  private int skewed(int kinds) {
    return (int) Math.pow(kinds + 1, random.nextDouble()) - 1;
  }

  static Item span(long turn, long id, String operation, @Nullable String... keysAndValues) {
    long start = (START_MILLIS + turn * 1000 + id) * 1_000_000;
    var out =
        new ProtoWriter(600)
            .bytes(Span.TRACE_ID_FIELD_NUMBER, trace(turn).bytes())
            .bytes(Span.SPAN_ID_FIELD_NUMBER, SpanId.bytes(id))
            .bytes(Span.PARENT_SPAN_ID_FIELD_NUMBER, id == 1 ? Slice.EMPTY : SpanId.bytes(1))
            .text(Span.NAME_FIELD_NUMBER, operation)
            .fixed64(Span.START_TIME_UNIX_NANO_FIELD_NUMBER, start)
            .fixed64(Span.END_TIME_UNIX_NANO_FIELD_NUMBER, start + 900_000_000 / id);
    Attributes.write(out, ATTRIBUTES, Key.of("gen_ai.operation.name"), operation);
    for (int i = 0; i < keysAndValues.length; i += 2) {
      Attributes.write(
          out, ATTRIBUTES, Key.of(String.valueOf(keysAndValues[i])), keysAndValues[i + 1]);
    }
    return new Item(ENVELOPE, out.slice());
  }
}

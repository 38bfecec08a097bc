package dev.turngate.chaos;

import dev.turngate.load.Link;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Envelope;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.TraceId;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/**
 * Sends one long turn after another, with its root last. They are large, paused or both, and every
 * other one is confidential.
 */
final class LongTurns {
  /** Routes must keep this agent's turns from some exporters. */
  static final String CONFIDENTIAL_AGENT = "hr";

  /** A pause is longer than this. */
  static final Duration IDLE_TIMEOUT = Duration.ofSeconds(3);

  private static final int STEPS = 6;
  private static final int LARGE_STEP_CHARS = 900_000;
  private static final long ROOT_ID = 1;

  private final Link link;
  private final Ledger ledger;
  private final SplittableRandom random = new SplittableRandom();
  private final FutureTask<Boolean> task = new FutureTask<>(this::run);
  private volatile boolean stopping;

  LongTurns(Link link, Ledger ledger) {
    this.link = link;
    this.ledger = ledger;
  }

  void start() {
    var thread = new Thread(task, "long-turns");
    thread.setDaemon(true);
    thread.start();
  }

  /** Returns once the turn under way has been sent whole. */
  void stop() throws IOException, InterruptedException {
    stopping = true;
    try {
      task.get();
    } catch (ExecutionException e) {
      throw new IOException(e.getCause());
    }
  }

  private boolean run() throws IOException, InterruptedException {
    for (int turn = 0; !stopping; turn++) {
      var trace = new TraceId(random.nextLong(), random.nextLong());
      boolean confidential = turn % 2 == 0;
      if (confidential) {
        ledger.confidential.add(trace);
      }
      for (long id = ROOT_ID + 1; id <= ROOT_ID + STEPS; id++) {
        send(
            trace,
            id,
            "chat",
            "gen_ai.input.messages",
            "x".repeat(turn % 3 == 0 ? 10 : LARGE_STEP_CHARS));
      }
      Thread.sleep(turn % 3 == 1 ? 1000 : IDLE_TIMEOUT.toMillis() + 1000);
      send(
          trace,
          ROOT_ID,
          "invoke_agent",
          "gen_ai.agent.name",
          confidential ? CONFIDENTIAL_AGENT : "shop");
    }
    return true;
  }

  private void send(TraceId trace, long id, String operation, String key, String value)
      throws IOException, InterruptedException {
    var span =
        new ProtoWriter(0)
            .bytes(Span.TRACE_ID_FIELD_NUMBER, trace.bytes())
            .bytes(Span.SPAN_ID_FIELD_NUMBER, SpanId.bytes(id));
    if (id != ROOT_ID) {
      span.bytes(Span.PARENT_SPAN_ID_FIELD_NUMBER, SpanId.bytes(ROOT_ID));
    }
    long nowNanos = System.currentTimeMillis() * 1_000_000;
    span.fixed64(Span.START_TIME_UNIX_NANO_FIELD_NUMBER, nowNanos);
    span.fixed64(Span.END_TIME_UNIX_NANO_FIELD_NUMBER, nowNanos);
    Attributes.write(
        span, Span.ATTRIBUTES_FIELD_NUMBER, Key.of("gen_ai.operation.name"), operation);
    Attributes.write(span, Span.ATTRIBUTES_FIELD_NUMBER, Key.of(key), value);
    link.deliver(Requests.encode(List.of(new Item(Envelope.of("chaos", "chaos"), span.slice()))));
  }
}

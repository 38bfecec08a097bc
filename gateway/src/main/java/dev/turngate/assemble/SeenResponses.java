package dev.turngate.assemble;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.Iterables;
import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.SpanType;
import dev.turngate.otlp.Envelope;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.TraceId;
import dev.turngate.turn.TurnKey;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds model calls that a node sees in two traces. An instrumentation that hooks a framework's
 * callbacks passes no context on, so the model client's own span of a call starts a trace of its
 * own. A node's assemblers share this.
 */
public final class SeenResponses {
  private static final List<String> CALLBACK_SCOPES =
      List.of(
          "langchain",
          "langsmith",
          "langfuse",
          "mlflow",
          "llama_index",
          "llama-index",
          "llama.index",
          "llamaindex");
  private static final int MAX_RESPONSES =
      (int) Math.min(200_000, Runtime.getRuntime().maxMemory() >> 14);

  private record Response(String project, String id) {}

  private record Claim(TraceId traceId, long startNanos, long endNanos, long tokens) {}

  private final Cache<Response, Claim> claims =
      Caffeine.newBuilder().maximumSize(MAX_RESPONSES).executor(Runnable::run).build();

  /** The projects that send calls without an agent. The others' spans need no early reading. */
  private final Set<String> watched = ConcurrentHashMap.newKeySet();

  private final Set<String> repeating = ConcurrentHashMap.newKeySet();

  /** Notes the responses in spans as they arrive, since their turn may stay open for long. */
  void learn(TurnKey key, List<Item> spans, Dialects dialects) {
    Envelope envelope = null;
    boolean isWatched = false;
    for (Item span : spans) {
      if (span.envelope() != envelope) {
        envelope = span.envelope();
        if (envelope.scopeName().startsWith("com.anthropic.sdk")) {
          watched.add(key.project());
        }
        isWatched = watched.contains(key.project()) && isFromCallbacks(envelope);
      }
      SpanView view = isWatched ? new SpanView(span) : null;
      if (view != null && Dialects.mayHaveResponseId(view)) {
        Facts facts = dialects.read(view);
        String id = responseId(facts);
        if (id != null) {
          claims.put(
              new Response(key.project(), id),
              new Claim(
                  key.traceId(), facts.startNanos(), facts.endNanos(), facts.usage().known()));
        }
      }
    }
  }

  /** Takes the type and the usage from each call that another trace has too. */
  void markRepeats(TurnKey key, List<Span> spans) {
    if (hasOnlyClientCalls(spans)) {
      watched.add(key.project());
      spans.replaceAll(
          span -> isRepeat(key, span.facts()) ? span.with(span.facts().asRepeat()) : span);
    }
  }

  /** Whether the spans are calls that a framework's trace will probably turn out to have too. */
  boolean mayBeRepeats(TurnKey key, List<Span> spans) {
    return repeating.contains(key.project()) && hasOnlyClientCalls(spans);
  }

  private boolean isRepeat(TurnKey key, Facts call) {
    String id = responseId(call);
    Claim claim = id == null ? null : claims.getIfPresent(new Response(key.project(), id));
    boolean repeat =
        claim != null
            && !claim.traceId().equals(key.traceId())
            && claim.tokens() >= call.usage().known()
            && claim.startNanos() < call.endNanos()
            && call.startNanos() < claim.endNanos();
    if (repeat) {
      repeating.add(key.project());
    }
    return repeat;
  }

  private static boolean hasOnlyClientCalls(List<Span> spans) {
    boolean any = false;
    for (Span span : spans) {
      if (span.facts().type() != SpanType.OTHER) {
        if (responseId(span.facts()) == null || isFromCallbacks(span.envelope())) {
          return false;
        }
        any = true;
      }
    }
    return any;
  }

  private static @Nullable String responseId(Facts facts) {
    return facts.type() == SpanType.GENERATION ? Facts.usableResponseId(facts.words()) : null;
  }

  private static boolean isFromCallbacks(Envelope envelope) {
    return Iterables.any(CALLBACK_SCOPES, envelope.scopeName()::contains);
  }
}

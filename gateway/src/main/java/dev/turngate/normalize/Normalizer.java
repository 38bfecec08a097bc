package dev.turngate.normalize;

import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import dev.turngate.content.Content;
import dev.turngate.dialect.Coverage;
import dev.turngate.dialect.Enriched;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.Place.Slot;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.Fields;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.RequestWriter;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.Text;
import dev.turngate.privacy.Scrubber;
import dev.turngate.proto.JournalProto;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Resolution;
import io.opentelemetry.proto.trace.v1.Span;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites one revision's spans so that a provider shows what the turn worked out. The spans and
 * the facts have been scrubbed, so nothing that is built from them can reveal a hidden value. The
 * scrubber is applied to the additions as well.
 */
public final class Normalizer {
  static final Key AGENT_NAME = Key.of("gen_ai.agent.name");
  private static final Key AGENT_ID = Key.of("gen_ai.agent.id");
  private static final Key MODEL = Key.of("gen_ai.request.model");
  private static final Key PROVIDER = Key.of("gen_ai.provider.name");
  private static final Key TOOL_NAME = Key.of("gen_ai.tool.name");
  private static final Key TOOL_CALL_ID = Key.of("gen_ai.tool.call.id");
  private static final Key COVERED_CALLS = Key.of("turngate.usage.covers_calls");

  private static final Slice CARRIER_NAME = Slice.of("usage");
  private static final int USUAL_ADDED_BYTES = 160;

  private final Provider provider;
  private final Scrubber scrubber;
  private final @Nullable String sessionId;
  private final JournalProto.Resolution notes;
  private final List<SpanView> spans = new ArrayList<>();
  private final Map<Long, Facts> facts = new HashMap<>();
  private final Map<Long, JournalProto.Resolution.Call> calls = new HashMap<>();
  private final Map<Long, JournalProto.Resolution.Total> totals = new HashMap<>();
  private final Map<Long, SpanView> byId = new HashMap<>();
  private final RequestWriter out;
  private final ProtoWriter additions = new ProtoWriter(1 << 10);

  private Normalizer(
      Slice request,
      Resolution resolution,
      @Nullable String sessionId,
      Provider provider,
      Scrubber scrubber) {
    this.provider = provider;
    this.scrubber = scrubber;
    this.sessionId = sessionId;
    notes = resolution.notes();
    Requests.forEach(request, span -> spans.add(new SpanView(span)));
    out =
        new RequestWriter(
            request.length() + request.length() / 8 + spans.size() * USUAL_ADDED_BYTES);
    resolution.spans().forEach(span -> facts.put(span.spanId(), span));
    notes.getCallsList().forEach(call -> calls.put(call.getSpanId(), call));
    notes.getTotalsList().forEach(total -> totals.put(total.getSpanId(), total));
    if (!calls.isEmpty() || notes.getTop() != 0) {
      scrubbed(Signal.TRACES, notes.getContext())
          .forEach(span -> byId.put(SpanId.of(span), new SpanView(span)));
      spans.forEach(span -> byId.put(span.spanId(), span));
    }
  }

  /** {@code sessionId} is null if it is unknown or hidden. */
  public static Slice apply(
      Slice request,
      Resolution resolution,
      @Nullable String sessionId,
      Provider provider,
      Scrubber scrubber) {
    var normalizer = new Normalizer(request, resolution, sessionId, provider, scrubber);
    normalizer.spans.forEach(normalizer::add);
    return normalizer.out.finish().view();
  }

  /** Whether the span has the name of those that are added to carry a total. */
  public static boolean isAdded(Item span) {
    return new Fields(span.bytes(), Span.NAME_FIELD_NUMBER)
        .bytes(Span.NAME_FIELD_NUMBER)
        .equals(CARRIER_NAME);
  }

  private void add(SpanView view) {
    var span = new SpanEdit(view, scrubber, additions);
    Facts known = facts.get(view.spanId());
    if (known != null) {
      normalize(span, known);
    }
    span.writeTo(out);
    if (known != null && known.type() != SpanType.GENERATION && known.usage().isKnown()) {
      addCarrier(view, known);
    }
  }

  private void normalize(SpanEdit span, Facts known) {
    SpanType type = known.type();
    if (known.coverage() == Coverage.END_OF_CALL || known.coverage() == Coverage.OPEN_ENDED) {
      span.retime(known.startNanos(), known.endNanos());
    }
    boolean callsOtherModel =
        type == SpanType.OTHER && !known.usage().isKnown() && Kinds.callsOtherModel(span);
    Kinds.apply(span, type, callsOtherModel);
    Identity.put(span, sessionId, known.get(Fact.USER_ID));
    if (type == SpanType.GENERATION) {
      UsageAttributes.put(span, known.usage());
      markTotal(span, known.spanId());
    } else if (!callsOtherModel) {
      UsageAttributes.clear(span);
    }
    if (!callsOtherModel) {
      UsageAttributes.putCost(span, known);
    }
    JournalProto.Usage below =
        type == SpanType.GENERATION ? notes.getUsageBelowMap().get(known.spanId()) : null;
    var subject =
        new Provider.Subject(
            span,
            known,
            sessionId,
            contentOf(span.span),
            below == null ? Usage.NONE : FactsCodec.fromProto(below));
    if (type != SpanType.OTHER) {
      addNames(span, known);
      if (provider.readsGenAiContent()) {
        new MessageAttributes(span, known, provider, subject.content()).put();
      }
    }
    provider.add(subject);
    if (known.spanId() == notes.getTop() && type != SpanType.TOOL && provider.wantsDialogue()) {
      addDialogue(subject, Slot.INPUT, notes.getAskingList(), Content::question);
      addDialogue(subject, Slot.OUTPUT, notes.getAnsweringList(), Content::answer);
    }
  }

  private static void addNames(SpanEdit span, Facts known) {
    if (known.type() == SpanType.TOOL) {
      span.add(TOOL_NAME, known.get(Fact.TOOL_NAME));
      span.add(TOOL_CALL_ID, known.get(Fact.TOOL_CALL_ID));
      return;
    }
    span.add(MODEL, known.get(Fact.MODEL));
    span.add(PROVIDER, known.get(Fact.PROVIDER));
    if (known.type() == SpanType.AGENT) {
      span.add(AGENT_ID, known.get(Fact.AGENT_ID));
      span.add(AGENT_NAME, known.get(Fact.AGENT_NAME));
    }
  }

  private void markTotal(SpanEdit span, long spanId) {
    JournalProto.Resolution.Total total = totals.get(spanId);
    if (total != null) {
      span.add(Enriched.COVERS, SpanId.hex(total.getReportedBy()));
      span.add(COVERED_CALLS, total.getCalls());
    }
  }

  /**
   * Adds a model call below a span whose total has none to carry it. Its id follows from that
   * span's, so a retry repeats it.
   */
  private void addCarrier(SpanView parent, Facts total) {
    Slice bytes =
        new ProtoWriter(0)
            .bytes(Span.TRACE_ID_FIELD_NUMBER, parent.traceId().bytes())
            .bytes(
                Span.SPAN_ID_FIELD_NUMBER,
                SpanId.bytes(
                    Hashing.farmHashFingerprint64().hashLong(parent.spanId()).asLong() | 1))
            .bytes(Span.PARENT_SPAN_ID_FIELD_NUMBER, SpanId.bytes(parent.spanId()))
            .bytes(Span.NAME_FIELD_NUMBER, CARRIER_NAME)
            .fixed64(Span.START_TIME_UNIX_NANO_FIELD_NUMBER, parent.startNanos())
            .fixed64(Span.END_TIME_UNIX_NANO_FIELD_NUMBER, parent.endNanos())
            .slice();
    var carrier =
        new SpanEdit(new SpanView(new Item(parent.item().envelope(), bytes)), scrubber, additions);
    carrier.add(Enriched.SPAN_TYPE, SpanType.OTHER.label());
    Facts call = total.with(SpanType.GENERATION, total.usage(), Map.of(), total.words());
    Kinds.apply(carrier, SpanType.GENERATION, false);
    Identity.put(carrier, sessionId, call.get(Fact.USER_ID));
    UsageAttributes.put(carrier, call.usage());
    markTotal(carrier, total.spanId());
    addNames(carrier, call);
    provider.add(
        new Provider.Subject(
            carrier, call, sessionId, new CallContent(List.of(), List.of()), Usage.NONE));
    carrier.writeTo(out);
  }

  private void addDialogue(
      Provider.Subject top, Slot slot, List<Long> sources, Function<Content, String> read) {
    sources.stream()
        .map(byId::get)
        .filter(Objects::nonNull)
        .map(source -> read.apply(contentOf(source).get()))
        .filter(text -> !text.isEmpty())
        .findFirst()
        .ifPresent(text -> provider.addDialogue(top, slot, Text.clean(text)));
  }

  private CallContent contentOf(SpanView span) {
    JournalProto.Resolution.Call call = calls.get(span.spanId());
    if (call == null) {
      return new CallContent(List.of(span), List.of());
    }
    var sameCall = new ArrayList<>(List.of(span));
    call.getSameCallList().forEach(id -> sameCall.add(byId.get(id)));
    sameCall.removeIf(Objects::isNull);
    return new CallContent(sameCall, scrubbed(Signal.LOGS, call.getLogs()));
  }

  private List<Item> scrubbed(Signal signal, ByteString request) {
    return request.isEmpty()
        ? List.of()
        : Requests.items(scrubber.scrub(signal, Slice.of(request.toByteArray())));
  }
}

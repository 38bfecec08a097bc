package dev.turngate.assemble;

import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.protobuf.ByteString;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.SpanType;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.proto.JournalProto;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.Dialogue;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.LogOwners;
import dev.turngate.turn.ProviderFacts;
import dev.turngate.turn.Resolution;
import dev.turngate.turn.Step;
import dev.turngate.turn.Turn;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Gathers the {@link Resolution} of each revision of one delivery. */
final class Resolver {
  /** A larger span is not copied into another span's revision. */
  private static final int MAX_CONTEXT_BYTES = 4 << 20;

  private final SpanLookup lookup;
  private final Turn turn;
  private final ProviderFacts provided;
  private final Logs logs;
  private final ListMultimap<Step, Long> logKeys;
  private final boolean wantsDialogue;

  private List<Facts> spans = new ArrayList<>();
  private JournalProto.Resolution.Builder notes = JournalProto.Resolution.newBuilder();
  private final Set<Step> described = new HashSet<>();
  private final Set<Long> context = new HashSet<>();
  private long logBytes;

  /**
   * {@code wantsDialogue} is whether a provider shows the question and answer on the turn's top
   * span.
   */
  Resolver(SpanLookup lookup, ProviderFacts provided, Logs logs, boolean wantsDialogue) {
    this.lookup = lookup;
    this.provided = provided;
    this.logs = logs;
    this.wantsDialogue = wantsDialogue;
    turn = lookup.update().turn;
    logKeys = LogOwners.of(turn, logs.keys());
  }

  void add(long spanId) throws IOException {
    Step step = Objects.requireNonNull(turn.step(spanId));
    spans.add(provided.of(step));
    ProviderFacts.Total total = provided.totalOn(step);
    if (total != null) {
      notes
          .addTotalsBuilder()
          .setSpanId(spanId)
          .setReportedBy(total.reportedBy().id())
          .setCalls(total.calls());
    }
    if (step.type() == SpanType.GENERATION && step.countedBelow().isKnown()) {
      notes.putUsageBelow(spanId, FactsCodec.toProto(step.countedBelow()));
    }
    if (step.type() != SpanType.OTHER) {
      describe(step);
    }
    if (wantsDialogue && step.isEntry() && step.equals(turn.top())) {
      var dialogue = Dialogue.of(turn, null);
      notes.setTop(spanId);
      for (Step source : Iterables.concat(dialogue.asking(), dialogue.answering())) {
        describe(source);
        source.sameCall().forEach(each -> context.add(each.id()));
      }
      dialogue.asking().forEach(source -> notes.addAsking(source.id()));
      dialogue.answering().forEach(source -> notes.addAnswering(source.id()));
    }
  }

  /** Notes where a step's content is, if that is not on its own span alone. */
  private void describe(Step step) throws IOException {
    if ((!step.hasTwins() && !logKeys.containsKey(step)) || !described.add(step)) {
      return;
    }
    var call = notes.addCallsBuilder().setSpanId(step.id());
    for (Step twin : Iterables.skip(step.sameCall(), 1)) {
      call.addSameCall(twin.id());
      // A much larger span probably has messages that this one lacks.
      if (twin.facts.bytes() > 2L * step.facts.bytes()) {
        context.add(twin.id());
      }
    }
    var items = new ArrayList<Item>();
    for (long key : logKeys.get(step)) {
      items.addAll(logs.read(key));
    }
    call.setLogs(ByteString.copyFrom(Requests.encode(items).buffer()));
    logBytes += call.getLogs().size();
  }

  /** Returns the size of the logs that the revision has so far. */
  long logBytes() {
    return logBytes;
  }

  /** Returns the resolution of the spans that were added since the last call. */
  Compressed finish() throws IOException {
    if (!context.isEmpty()) {
      spans.forEach(span -> context.remove(span.spanId()));
      context.removeIf(
          id -> Objects.requireNonNull(turn.step(id)).facts.bytes() > MAX_CONTEXT_BYTES);
      List<Item> outside =
          context.isEmpty() ? List.of() : lookup.find(context).stream().map(Span::item).toList();
      notes.setContext(ByteString.copyFrom(Requests.encode(outside).buffer()));
    }
    Compressed encoded = new Resolution(spans, notes.build()).encode();
    spans = new ArrayList<>();
    notes = JournalProto.Resolution.newBuilder();
    described.clear();
    context.clear();
    logBytes = 0;
    return encoded;
  }
}

package dev.turngate.receive;

import com.google.common.collect.Lists;
import dev.turngate.agentlogs.LogsToSpans;
import dev.turngate.agentlogs.MadeSpan;
import dev.turngate.content.Events;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;

/**
 * Keeps scores, the logs and metrics that some exporter wants, and the spans that coding agents'
 * logs stand for. SDKs send all three signals to one endpoint, so the rest is no error, but the
 * sender is told.
 *
 * @param joinsMessages whether some exporter wants the messages in logs on their spans
 */
public record SignalFilter(
    BiPredicate<Signal, Item> isWanted, BooleanSupplier joinsMessages, LogsToSpans logsToSpans) {
  Ack apply(Signal signal, Slice request, Records records) {
    var forwarded = new ArrayList<Item>();
    Map<TraceId, List<Item>> messages = new LinkedHashMap<>();
    boolean joins = signal == Signal.LOGS && joinsMessages.getAsBoolean();
    var made = new ArrayList<MadeSpan>();
    int[] kept = {0};
    int[] dropped = {0};
    Requests.forEach(
        request,
        item -> {
          Records.checkRoom(signal == Signal.LOGS ? kept[0] : forwarded.size());
          if (signal == Signal.LOGS && records.addScore(item)) {
            kept[0]++;
            return;
          }
          Events.Owner owner = joins ? Events.ownerOf(item) : null;
          boolean isForwarded = isWanted.test(signal, item);
          if (owner != null) {
            messages.computeIfAbsent(owner.traceId(), first -> new ArrayList<>()).add(item);
          }
          if (isForwarded) {
            forwarded.add(item);
          }
          boolean madeSpans =
              signal == Signal.LOGS && logsToSpans.read(records.project, item, made);
          (isForwarded || owner != null || madeSpans ? kept : dropped)[0] +=
              signal.count(List.of(item));
        });
    records.add(
        signal == Signal.LOGS ? IntakeRecord.Kind.LOGS : IntakeRecord.Kind.METRICS,
        TraceId.INVALID,
        forwarded);
    messages.forEach((traceId, logs) -> records.add(IntakeRecord.Kind.MESSAGES, traceId, logs));
    records.madeSpans =
        made.isEmpty()
            ? 0
            : SpanGrouper.sort(
                    Requests.encode(Lists.transform(made, MadeSpan::item)),
                    IntakeRecord.Kind.SPANS,
                    records)
                .accepted();
    return new Ack(
        kept[0], dropped[0], "not kept: no exporter lists " + signal.label() + " under signals");
  }
}

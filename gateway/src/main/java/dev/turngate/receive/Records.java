package dev.turngate.receive;

import dev.turngate.http.Body;
import dev.turngate.http.Budget;
import dev.turngate.http.Refusal;
import dev.turngate.journal.Journals;
import dev.turngate.otlp.Borrowed;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.TraceId;
import dev.turngate.process.Dropped;
import dev.turngate.process.Processing;
import dev.turngate.process.Processor;
import dev.turngate.score.Score;
import dev.turngate.score.ScoreEvents;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The intake records that one request becomes, charged to its lease. */
final class Records {
  private static final int MAX_ITEMS = 500_000;
  private static final int MAX_RECORD_BYTES = 1 << 20;
  private static final long MAX_ITEM_BYTES = Runtime.getRuntime().maxMemory() / 12;

  /** Each record repeats its resource and scope, which a request could use to multiply itself. */
  private static final long MAX_BYTES = 2L * Body.MAX_BYTES;

  private static final int MAX_ARRAY_BYTES = 6 << 20;

  /** A record without its payload, the items for that, and no less than their size. */
  private record Pending(IntakeRecord head, List<Item> items, int bytes) {
    int room() {
      return bytes + head.maxHeadBytes();
    }
  }

  private final List<Pending> pending = new ArrayList<>();
  private final List<Item> scores = new ArrayList<>();
  final String project;
  final Processing processing;

  /** How many spans were made from the request's logs. */
  int madeSpans;

  private final long arrivalMillis;
  private final long revision;
  private final Budget.Lease lease;
  private long bytes;

  Records(
      String project,
      Map<String, Processor> processors,
      long arrivalMillis,
      long revision,
      Budget.Lease lease) {
    processing = new Processing(processors, project);
    this.revision = revision;
    this.project = project;
    this.arrivalMillis = arrivalMillis;
    this.lease = lease;
  }

  /** Call it before holding one more item of a request. */
  static void checkRoom(int items) {
    if (items >= MAX_ITEMS) {
      throw new Refusal(Refusal.Reason.TOO_LARGE, "a request may hold " + MAX_ITEMS + " items");
    }
  }

  void add(IntakeRecord.Kind kind, TraceId traceId, List<Item> items) {
    for (List<Item> run : Requests.cut(items, MAX_RECORD_BYTES)) {
      long size = Requests.maxBytes(run);
      checkSize(run, size);
      bytes += size;
      if (bytes > MAX_BYTES) {
        throw new Refusal(
            Refusal.Reason.TOO_LARGE,
            "the request is over 128 MiB once its resources are repeated for each trace");
      }
      hold(kind, traceId, Slice.EMPTY, run, size);
    }
  }

  private void hold(
      IntakeRecord.Kind kind, TraceId traceId, Slice payload, List<Item> items, long size) {
    lease.add(size);
    pending.add(
        new Pending(
            new IntakeRecord(
                kind, project, arrivalMillis, traceId, IntakeRecord.ORIGINAL, revision, payload),
            items,
            (int) size));
  }

  /** Takes a log record if it is a score, and returns whether it is. */
  boolean addScore(Item log) {
    Score score = ScoreEvents.read(log);
    if (score != null) {
      checkRoom(scores.size());
      scores.add(ScoreEvents.withId(log, score));
    }
    return score != null;
  }

  /** What is acknowledged must get through the later stages, which hold a few copies of it. */
  private static void checkSize(List<Item> run, long size) {
    if (size > MAX_ITEM_BYTES) {
      throw new Refusal(
          Refusal.Reason.TOO_LARGE,
          "one item is over %d MiB, the most that the gateway's heap allows"
              .formatted(MAX_ITEM_BYTES >> 20));
    }
    for (Item item : run) {
      if (item.envelope().bytes() > MAX_RECORD_BYTES / 2) {
        throw new Refusal(Refusal.Reason.TOO_LARGE, "a resource and scope are over 512 KiB");
      }
    }
  }

  /**
   * The returned records lie side by side in a few pooled arrays, and are valid until the lease
   * closes.
   */
  Borrowed<List<Journals.Keyed>> encode() {
    add(IntakeRecord.Kind.SCORES, TraceId.INVALID, scores);
    processing
        .dropped()
        .forEach(
            (traceId, spans) ->
                hold(
                    IntakeRecord.Kind.DROPPED,
                    traceId,
                    Dropped.encode(spans),
                    List.of(),
                    (long) spans.size() * Dropped.BYTES));
    var encoded = new ArrayList<Journals.Keyed>(pending.size());
    for (int from = 0, to = 0; from < pending.size(); from = to) {
      int room = 0;
      for (; to < pending.size() && room < MAX_ARRAY_BYTES; to++) {
        room += pending.get(to).room();
      }
      var out = new ProtoWriter(lease.borrow(room));
      for (Pending record : pending.subList(from, to)) {
        encoded.add(
            new Journals.Keyed(
                key(record.head()), record.head().encode(record.items(), record.bytes(), out)));
      }
    }
    return new Borrowed<>(encoded);
  }

  /** A project's scores and metrics share one key, since their order matters to a provider. */
  private Slice key(IntakeRecord head) {
    boolean isSpread =
        head.kind() == IntakeRecord.Kind.LOGS && head.traceId().equals(TraceId.INVALID);
    return Journals.Keyed.key(
        project, isSpread ? SpanId.bytes(arrivalMillis) : head.traceId().bytes());
  }
}

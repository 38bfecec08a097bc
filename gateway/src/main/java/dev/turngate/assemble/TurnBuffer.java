package dev.turngate.assemble;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.turngate.dialect.Dialects;
import dev.turngate.journal.Journal;
import dev.turngate.otlp.Borrowed;
import dev.turngate.otlp.Envelopes;
import dev.turngate.otlp.Slice;
import dev.turngate.receive.IntakeRecord;
import dev.turngate.turn.TurnKey;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.PooledByteBufAllocator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The intake records of open turns. It is a cache over the journal and decides nothing: an entry
 * has all of its turn's records, and a turn without an entry is read back.
 *
 * <p>Records wait outside the heap, and spans are read only when they are wanted. Whatever waits
 * out a grace on the heap is copied twice by the garbage collector, and then costs a full
 * collection.
 */
final class TurnBuffer {
  private static final int RECORD_OVERHEAD_BYTES = 100;

  private static final int MAX_SCRATCH_BYTES = 1 << 20;

  private record Entry(List<ByteBuf> records, int weight) {}

  private final Journal intake;
  private final Dialects dialects;
  private final Cache<TurnKey, Entry> cache;
  private final Runnable countReadBack;
  private final Envelopes envelopes = new Envelopes();

  /** Where the records of a turn of usual size are read. */
  private byte[] scratch = new byte[0];

  TurnBuffer(Journal intake, Dialects dialects, long maxBytes, Runnable countReadBack) {
    this.intake = intake;
    this.dialects = dialects;
    this.countReadBack = countReadBack;
    this.cache =
        Caffeine.newBuilder()
            .maximumWeight(maxBytes)
            .<TurnKey, Entry>weigher((key, entry) -> entry.weight())
            .evictionListener((key, entry, cause) -> free(entry))
            .executor(Runnable::run)
            .build();
  }

  /** Adds the record that the turn has just been given. */
  void add(OpenTurn turn, Slice record) {
    Entry known = cache.getIfPresent(turn.key);
    if (turn.isLarge()) {
      forget(turn);
    } else if (known != null || turn.records.size() == 1) {
      List<ByteBuf> records = known == null ? new ArrayList<>(2) : known.records();
      records.add(
          PooledByteBufAllocator.DEFAULT
              .directBuffer(record.length())
              .writeBytes(record.array(), record.offset(), record.length()));
      long weight = turn.bytes + (long) records.size() * RECORD_OVERHEAD_BYTES;
      cache.put(turn.key, new Entry(records, (int) Math.min(weight, Integer.MAX_VALUE)));
    }
  }

  /** The returned spans share one buffer, which the next call overwrites. */
  Borrowed<List<Span>> spans(OpenTurn turn, List<OpenTurn.Held> part) throws IOException {
    if (turn.isLarge()) {
      countReadBack.run();
      if (turn.reader == null) {
        turn.reader = new LargeTurnReader(turn, intake, dialects, envelopes);
      }
      return new Borrowed<>(turn.reader.spans(part));
    }
    var spans = new ArrayList<Span>();
    for (Slice bytes : records(turn, part)) {
      spans.addAll(Span.in(IntakeRecord.decode(bytes), dialects, envelopes));
    }
    return new Borrowed<>(spans);
  }

  private List<Slice> records(OpenTurn turn, List<OpenTurn.Held> part) throws IOException {
    Entry known = cache.getIfPresent(turn.key);
    if (known != null && part.size() == turn.records.size()) {
      return onHeap(known.records(), turn.bytes);
    }
    forget(turn);
    countReadBack.run();
    var records = new ArrayList<Slice>();
    for (OpenTurn.Held record : part) {
      Optional.ofNullable(intake.get(record.offset())).ifPresent(records::add);
    }
    return records;
  }

  private List<Slice> onHeap(List<ByteBuf> records, long bytes) {
    if (bytes > MAX_SCRATCH_BYTES) {
      return records.stream().map(record -> Slice.of(ByteBufUtil.getBytes(record))).toList();
    }
    scratch =
        bytes > scratch.length ? new byte[(int) Math.min(2 * bytes, MAX_SCRATCH_BYTES)] : scratch;
    var copies = new ArrayList<Slice>(records.size());
    int at = 0;
    for (ByteBuf record : records) {
      record.getBytes(0, scratch, at, record.readableBytes());
      copies.add(new Slice(scratch, at, record.readableBytes()));
      at += record.readableBytes();
    }
    return copies;
  }

  void resize(long maxBytes) {
    cache.policy().eviction().orElseThrow().setMaximum(maxBytes);
  }

  void forget(OpenTurn turn) {
    free(cache.asMap().remove(turn.key));
  }

  private static void free(@Nullable Entry entry) {
    if (entry != null) {
      entry.records().forEach(ByteBuf::release);
    }
  }
}

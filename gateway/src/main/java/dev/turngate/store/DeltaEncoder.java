package dev.turngate.store;

import com.google.protobuf.ByteString;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.proto.StoreProto;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a body repeats of the bodies just before it, whichever attributes hold it. Earlier
 * bytes are indexed in blocks, and a block that recurs is extended both ways. So a repeat costs a
 * comparison, and only new bytes are hashed one by one.
 */
final class DeltaEncoder {
  /** The encoder keeps this many bytes to copy from. */
  static final long WINDOW_BYTES = Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 16);

  /**
   * A read follows at most this many copies of copies. After that, a history is stored in full
   * again.
   */
  private static final int MAX_DEPTH = 500;

  /** This is also the shortest copy. */
  private static final int BLOCK_BYTES = 128;

  private static final int HASHED_BYTES = 32;
  private static final int MAX_SKIPPED_BYTES = 16 << 10;
  private static final int INDEX_BITS = 17;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  /** {@code turns} are those whose chunks the delta copies from. */
  record Encoded(StoreProto.Delta delta, int depth, Set<Long> turns) {}

  /** A body that can be copied from, up to {@code end}. */
  private static final class Source {
    final Slice body;
    final long turn;
    long ref = Delta.SELF;
    int end;
    int depth;

    Source(Slice body, long turn) {
      this.body = body;
      this.turn = turn;
    }
  }

  /**
   * For each hash, the number of the latest source with such a block, and the block's offset. A
   * match is always checked.
   */
  private final long[] index = new long[1 << INDEX_BITS];

  /** A source's number is its place here. One that has left the window is null. */
  private final List<@Nullable Source> sources = new ArrayList<>();

  private int oldest;
  private long windowBytes;

  /** Offers a stored body to copy from. */
  void remember(long ref, long turn, int depth, Slice body) {
    Source source = open(body, turn);
    source.depth = depth;
    indexUpTo(source, body.length());
    stored(ref, depth);
  }

  /** Says how the body that was encoded last has been stored. */
  void stored(long ref, int depth) {
    Source latest = Objects.requireNonNull(sources.get(sources.size() - 1));
    latest.ref = ref;
    latest.depth = depth;
    windowBytes += latest.body.length();
    while (windowBytes > WINDOW_BYTES) {
      windowBytes -= Objects.requireNonNull(sources.set(oldest++, null)).body.length();
    }
  }

  /** Encodes an export request. Each span may copy from the spans before it. */
  Encoded encode(Slice request, long turn) {
    var pieces = new Pieces(open(request, turn));
    for (Item span : Requests.items(request)) {
      pieces.encodeUpTo(span.bytes().offset() - request.offset() + span.bytes().length());
    }
    pieces.addLiteralsUpTo(request.length());
    Slice literals = pieces.literals.slice();
    pieces.delta.setChecksum(request.crc32c()).setLiterals(ByteString.copyFrom(literals.buffer()));
    return new Encoded(pieces.delta.build(), pieces.self.depth, pieces.turns);
  }

  private Source open(Slice body, long turn) {
    var source = new Source(body, turn);
    sources.add(source);
    return source;
  }

  private void indexUpTo(Source latest, int end) {
    for (int at = latest.end; at + HASHED_BYTES <= end; at += BLOCK_BYTES) {
      index[hash(latest.body, at)] = (long) (sources.size() - 1) << Integer.SIZE | at;
    }
    latest.end = end;
  }

  private static int hash(Slice body, int at) {
    long hash = 0;
    for (int i = 0; i < HASHED_BYTES; i += Long.BYTES) {
      hash = (hash + (long) LONGS.get(body.array(), body.offset() + at + i)) * 0x9E3779B97F4A7C15L;
    }
    return (int) (hash >>> (Long.SIZE - INDEX_BITS));
  }

  /** The pieces of one body so far. */
  private final class Pieces {
    final Source self;
    final StoreProto.Delta.Builder delta = StoreProto.Delta.newBuilder();
    final ProtoWriter literals = new ProtoWriter(0);
    final Set<Long> turns = new HashSet<>();

    /** The body is in pieces up to here. */
    private int done;

    private int spanDepth;

    Pieces(Source self) {
      this.self = self;
    }

    void encodeUpTo(int end) {
      spanDepth = 0;
      for (int at = self.end, tried = 0; at + HASHED_BYTES <= end; ) {
        if (copy(at, end)) {
          at = done;
          tried = 0;
        } else {
          // Any repeat shows within one block of tries, so a long stretch of new bytes is only
          // sampled.
          at += ++tried % BLOCK_BYTES == 0 ? 1 + Math.min(MAX_SKIPPED_BYTES, (at - done) / 4) : 1;
        }
      }
      self.depth = Math.max(self.depth, spanDepth);
      indexUpTo(self, end);
    }

    /** Adds a copy that covers {@code at}, and returns whether there is one. */
    private boolean copy(int at, int end) {
      long entry = index[hash(self.body, at)];
      Source source = sources.get((int) (entry >>> Integer.SIZE));
      if (source == null || source.depth >= MAX_DEPTH) {
        return false;
      }
      int from = (int) entry;
      byte[] earlier = source.body.array();
      byte[] body = self.body.array();
      int there = source.body.offset() + from;
      int here = self.body.offset() + at;
      int most = Math.min(source.end - from, end - at);
      int differs = Arrays.mismatch(earlier, there, there + most, body, here, here + most);
      int after = differs < 0 ? most : differs;
      int before = 0;
      while (after >= HASHED_BYTES
          && before < Math.min(from, at - done)
          && earlier[there - before - 1] == body[here - before - 1]) {
        before++;
      }
      if (before + after < BLOCK_BYTES) {
        return false;
      }
      addLiteralsUpTo(at - before);
      delta.addLengths(before + after).addSources(source.ref).addOffsets(from - before);
      done = at + after;
      spanDepth = Math.max(spanDepth, source.depth + 1);
      turns.add(source.turn);
      return true;
    }

    void addLiteralsUpTo(int end) {
      if (end > done) {
        delta.addLengths(end - done).addSources(Delta.LITERAL).addOffsets(0);
        literals.raw(new Slice(self.body.array(), self.body.offset() + done, end - done));
        done = end;
      }
    }
  }
}

package dev.turngate.store;

import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import dev.turngate.otlp.Slice;
import dev.turngate.proto.StoreProto;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A chunk's body as pieces, each of which is literal bytes or a copy from an earlier body. */
final class Delta {
  /** These stand in the place of a chunk's ref, as the source of a piece. */
  static final long LITERAL = -1;

  static final long SELF = 0;

  /** Bytes of one body that are wanted at {@code to} in another. */
  record Range(int from, int length, int to) {}

  /** Takes the ranges that have to be read from a chunk. */
  interface Copies {
    void need(long chunk, Range range);
  }

  /** Where each piece starts in the body, and then where the body ends. */
  private final int[] starts;

  private final long[] sources;
  private final int[] offsets;
  private final Slice literals;
  private final @Nullable Integer checksum;

  /** Makes the delta of a body that copies nothing. */
  Delta(Slice whole) {
    starts = new int[] {0, whole.length()};
    sources = new long[] {LITERAL};
    offsets = new int[] {0};
    literals = whole;
    checksum = null;
  }

  Delta(StoreProto.Delta stored) {
    sources = Longs.toArray(stored.getSourcesList());
    offsets = Ints.toArray(stored.getOffsetsList());
    literals = Slice.of(stored.getLiterals().toByteArray());
    checksum = stored.getChecksum();
    starts = new int[sources.length + 1];
    for (int i = 0, literalBytes = 0; i < sources.length; i++) {
      starts[i + 1] = starts[i] + stored.getLengths(i);
      if (sources[i] == LITERAL) {
        offsets[i] = literalBytes;
        literalBytes += stored.getLengths(i);
      }
    }
  }

  int length() {
    return starts[sources.length];
  }

  /** Returns about how much memory it takes. */
  int bytes() {
    return literals.length() + 16 * sources.length;
  }

  /** Returns the body if it copies nothing, and otherwise null. */
  @Nullable Slice whole() {
    return checksum == null ? literals : null;
  }

  boolean describes(Slice body) {
    return Objects.equals(checksum, body.crc32c());
  }

  /** Writes the literal bytes of the range into {@code out}, and says where its other bytes are. */
  void resolve(Range range, byte[] out, Copies copies) {
    int found = Arrays.binarySearch(starts, range.from());
    int end = Math.min(range.from() + range.length(), length());
    for (int i = found >= 0 ? found : -found - 2, at = range.from(); at < end; at = starts[++i]) {
      var piece =
          new Range(
              offsets[i] + at - starts[i],
              Math.min(end, starts[i + 1]) - at,
              range.to() + at - range.from());
      if (sources[i] == LITERAL) {
        System.arraycopy(
            literals.array(), literals.offset() + piece.from(), out, piece.to(), piece.length());
      } else {
        copies.need(sources[i], piece);
      }
    }
  }
}

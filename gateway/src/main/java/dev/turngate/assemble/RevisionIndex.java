package dev.turngate.assemble;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.turngate.turn.TurnKey;
import java.security.SecureRandom;
import java.util.Arrays;

/**
 * Where the latest revisions are, by turn. An hour of them is millions, so it is a ring of plain
 * arrays, in the journal's order, with a chain through the entries of each hash bucket.
 */
final class RevisionIndex {
  static final int NONE = -1;
  private static final int FIRST_CAPACITY = 1024;

  /** Senders choose the ids, so they must not know the hash. */
  private final HashFunction hasher = Hashing.murmur3_128(new SecureRandom().nextInt());

  private final int maxEntries;
  private long[] hashes = new long[0];
  private long[] offsets = new long[0];
  private int[] spans = new int[0];

  /**
   * For each entry, the slot of the one before it in its bucket. That may have been reused since.
   */
  private int[] earlier = new int[0];

  private int[] buckets = new int[0];
  private int oldest;
  private int size;

  RevisionIndex(int maxEntries) {
    this.maxEntries = maxEntries;
    resize(FIRST_CAPACITY);
  }

  long hash(TurnKey key) {
    return hasher
        .newHasher()
        .putLong(key.traceId().high())
        .putLong(key.traceId().low())
        .putUnencodedChars(key.project())
        .hash()
        .asLong();
  }

  /** {@code turnSpans} is the size of the whole turn. */
  void add(long hash, long offset, int turnSpans) {
    if (size == maxEntries) {
      dropOldest();
    } else if (size == hashes.length) {
      resize(2 * size);
    }
    int slot = wrap(oldest + size);
    hashes[slot] = hash;
    offsets[slot] = offset;
    spans[slot] = turnSpans;
    earlier[slot] = buckets[wrap(hash)];
    buckets[wrap(hash)] = slot;
    size++;
  }

  private void resize(int capacity) {
    long[] oldHashes = hashes;
    long[] oldOffsets = offsets;
    int[] oldSpans = spans;
    int from = oldest;
    int count = size;
    hashes = new long[capacity];
    offsets = new long[capacity];
    spans = new int[capacity];
    earlier = new int[capacity];
    buckets = new int[capacity];
    Arrays.fill(buckets, NONE);
    oldest = 0;
    size = 0;
    for (int i = 0; i < count; i++) {
      int slot = (from + i) % oldHashes.length;
      add(oldHashes[slot], oldOffsets[slot], oldSpans[slot]);
    }
  }

  void dropBefore(long offset) {
    while (size > 0 && offsets[oldest] < offset) {
      dropOldest();
    }
  }

  private void dropOldest() {
    oldest = wrap(oldest + 1);
    size--;
  }

  /** The slot of the turn's latest revision, or {@link #NONE}. */
  int latest(long hash) {
    return find(hash, buckets[wrap(hash)], size);
  }

  /** The slot of the same turn's revision before this one. */
  int before(int slot) {
    return find(hashes[slot], earlier[slot], rank(slot));
  }

  /** A chain ends where it no longer leads to an older entry of its bucket. */
  private int find(long hash, int slot, int olderThan) {
    while (slot != NONE && rank(slot) < olderThan && wrap(hashes[slot]) == wrap(hash)) {
      if (hashes[slot] == hash) {
        return slot;
      }
      olderThan = rank(slot);
      slot = earlier[slot];
    }
    return NONE;
  }

  long offset(int slot) {
    return offsets[slot];
  }

  int turnSpans(int slot) {
    return spans[slot];
  }

  private int rank(int slot) {
    return wrap(slot - oldest);
  }

  private int wrap(long number) {
    return (int) number & (hashes.length - 1);
  }
}

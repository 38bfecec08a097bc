package dev.turngate.http;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Large arrays that finished requests have left for the next. A fresh one must be cleared, and if
 * it is in use during a collection, copied.
 */
final class ArrayPool {
  private static final int MIN_BYTES = 32 << 10;
  private static final int MAX_ARRAYS = 32;

  private final Deque<byte[]> latestFirst = new ArrayDeque<>();
  private final long maxBytes;
  private long bytes;

  ArrayPool(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /**
   * Returns an array of at least this length, and at most half as long again. It may hold another
   * request's bytes.
   */
  byte[] take(int length) {
    if (length > maxBytes / 4) {
      clear(); // A collector may not move large arrays, and they would split the room for this one.
    }
    if (!isWorthKeeping(length)) {
      return new byte[length];
    }
    byte[] pooled = find(length);
    return pooled == null ? new byte[length + length / 8] : pooled;
  }

  private synchronized byte @Nullable [] find(int length) {
    for (var arrays = latestFirst.iterator(); arrays.hasNext(); ) {
      byte[] array = arrays.next();
      if (array.length >= length && array.length <= length + length / 2) {
        arrays.remove();
        bytes -= array.length;
        return array;
      }
    }
    return null;
  }

  synchronized void keep(byte[] array) {
    if (isWorthKeeping(array.length)) {
      latestFirst.addFirst(array);
      bytes += array.length;
    }
    while (bytes > maxBytes || latestFirst.size() > MAX_ARRAYS) {
      bytes -= latestFirst.removeLast().length;
    }
  }

  private synchronized void clear() {
    latestFirst.clear();
    bytes = 0;
  }

  private boolean isWorthKeeping(int length) {
    return length >= MIN_BYTES && length <= maxBytes / 4;
  }
}

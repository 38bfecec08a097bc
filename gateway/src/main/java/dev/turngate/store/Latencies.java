package dev.turngate.store;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Durations and their percentiles. It is exact for a few thousand, and within 1% for any number.
 */
final class Latencies {
  private static final int MAX_EXACT = 4096;
  private static final int BINS_PER_DOUBLING = 64;

  /** The last bin is reached after twelve days. */
  private static final int BINS = 40 * BINS_PER_DOUBLING;

  private long[] micros = new long[4];
  private int @Nullable [] bins;
  private long count;

  static int bin(long micros, int binsPerDoubling) {
    return (int) (Math.log((double) Math.max(1, micros)) / Math.log(2) * binsPerDoubling);
  }

  /** Returns the middle of a bin. */
  static long micros(int bin, int binsPerDoubling) {
    return Math.round(Math.pow(2, (bin + 0.5) / binsPerDoubling));
  }

  void add(long duration, long times) {
    if (bins == null && count + times > MAX_EXACT) {
      bins = new int[BINS];
      for (int i = 0; i < count; i++) {
        addTo(bins, micros[i], 1);
      }
      micros = new long[0];
    }
    if (bins != null) {
      addTo(bins, duration, times);
    } else {
      int end = (int) (count + times);
      micros = end > micros.length ? Arrays.copyOf(micros, Math.min(MAX_EXACT, 2 * end)) : micros;
      Arrays.fill(micros, (int) count, end, duration);
    }
    count += times;
  }

  private static void addTo(int[] bins, long duration, long times) {
    bins[Math.min(BINS - 1, bin(duration, BINS_PER_DOUBLING))] += (int) times;
  }

  long count() {
    return count;
  }

  /** Returns the least duration that so many percent do not exceed, or null if there is none. */
  @Nullable Double percentileMillis(int percent) {
    long rank = (count * percent + 99) / 100;
    if (count == 0) {
      return null;
    }
    if (bins == null) {
      Arrays.sort(micros, 0, (int) count);
      return micros[(int) rank - 1] / 1000.0;
    }
    int bin = 0;
    for (long seen = bins[0]; seen < rank; seen += bins[bin]) {
      bin++;
    }
    return micros(bin, BINS_PER_DOUBLING) / 1000.0;
  }
}

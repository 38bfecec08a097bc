package dev.turngate.store;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;

/**
 * A range of time in at most about a hundred steps. They follow the clock and the calendar of a
 * time zone, so a day is a local one, of 23 hours if need be.
 *
 * @param edges in minutes since 1970: where each step begins, and then where the last one ends
 */
public record Steps(long stepMinutes, List<Long> edges) {
  private static final long DAY = 1440;
  private static final List<Long> LENGTHS = List.of(1L, 5L, 15L, 60L, 180L, 720L, DAY, 7 * DAY);
  private static final int MAX_STEPS = 100;

  static long lengthFor(long minutes) {
    return LENGTHS.stream().filter(each -> minutes / each <= MAX_STEPS).findFirst().orElseThrow();
  }

  /** Returns so many minutes in whole steps, of which the last has {@code lastMinute} in it. */
  static Steps upTo(long lastMinute, long minutes, ZoneId zone) {
    long step = lengthFor(minutes);
    long last = Math.floorDiv(local(lastMinute, zone), step);
    long count = Math.max(1, minutes / step);
    long offset = local(lastMinute, zone) - lastMinute;
    return new Steps(
        step,
        LongStream.rangeClosed(last + 1 - count, last + 1)
            .mapToObj(
                index ->
                    step <= Rollups.HOUR ? index * step - offset : universal(index * step, zone))
            .toList());
  }

  /** The last step ends with the range, and may be shorter than the others. */
  public static Steps between(long fromMillis, long untilMillis, ZoneId zone) {
    long from = TimeUnit.MILLISECONDS.toMinutes(fromMillis);
    long until = TimeUnit.MILLISECONDS.toMinutes(untilMillis - 1) + 1;
    long step = lengthFor(until - from);
    var edges = new ArrayList<Long>();
    for (long edge = from; edge < until; ) {
      edges.add(edge);
      edge =
          step <= Rollups.HOUR
              ? edge + step
              : universal(local(from, zone) + edges.size() * step, zone);
    }
    edges.add(until);
    return new Steps(step, edges);
  }

  private static long local(long minute, ZoneId zone) {
    return minute
        + zone.getRules().getOffset(Instant.ofEpochSecond(minute * 60)).getTotalSeconds() / 60;
  }

  private static long universal(long localMinute, ZoneId zone) {
    return LocalDateTime.ofEpochSecond(localMinute * 60, 0, ZoneOffset.UTC)
            .atZone(zone)
            .toEpochSecond()
        / 60;
  }

  public int count() {
    return edges.size() - 1;
  }

  /** Returns when a step begins. The one after the last begins at the end. */
  public long millis(int step) {
    return TimeUnit.MINUTES.toMillis(edges.get(step));
  }
}

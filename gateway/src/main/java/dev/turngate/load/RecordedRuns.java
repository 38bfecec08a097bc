package dev.turngate.load;

import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Slice;
import java.util.List;
import java.util.SplittableRandom;

/** Sends what real SDKs sent. A request holds whole runs, taken at random from the recordings. */
final class RecordedRuns implements Workload {
  private final List<Recording> recordings;
  private final int fullSpans;
  private final SplittableRandom random = new SplittableRandom();
  private int wantedSpans;
  private int spans;

  RecordedRuns(List<Recording> recordings, int spansPerRequest) {
    this.recordings = recordings;
    fullSpans = spansPerRequest;
    wantedSpans = spansPerRequest;
    spans = spansPerRequest;
  }

  @Override
  public Slice next() {
    var request = new ProtoWriter(0);
    for (spans = 0; spans < wantedSpans; ) {
      Recording run = recordings.get(random.nextInt(recordings.size()));
      request.raw(run.replay(random));
      spans += run.spans();
    }
    return request.slice();
  }

  @Override
  public int spansPerRequest() {
    return spans;
  }

  @Override
  public boolean isBetweenTurns() {
    return true;
  }

  @Override
  public void beSmall(boolean small) {
    wantedSpans = small ? Math.max(1, fullSpans / 16) : fullSpans;
  }
}

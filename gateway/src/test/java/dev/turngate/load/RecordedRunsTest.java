package dev.turngate.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class RecordedRunsTest {
  private static final Path RECORDINGS = Path.of("recordings");

  @Test
  void eachReplay_hasTheSameTree_inTracesOfItsOwn() throws IOException {
    var random = new SplittableRandom(1);
    List<Recording> recordings = Recording.in(RECORDINGS);
    assertThat(recordings).hasSizeGreaterThan(50);
    for (Recording recording : recordings) {
      List<SpanView> sent = spans(recording.request());
      List<SpanView> first = spans(recording.replay(random));
      List<SpanView> second = spans(recording.replay(random));
      assertThat(parents(first)).isEqualTo(parents(sent));
      assertThat(first.stream().map(SpanView::traceId))
          .doesNotContainAnyElementsOf(second.stream().map(SpanView::traceId).toList());
    }
  }

  @Test
  void unbatched_sendsAWholeRun_oneSpanToARequest() throws IOException {
    Recording run = Recording.in(RECORDINGS.resolve("agno-anthropic")).get(0);
    var workload = new Unbatched(new RecordedRuns(List.of(run), 1));
    int requests = 0;
    do {
      assertThat(Requests.items(workload.next())).hasSize(1);
      requests++;
    } while (!workload.isBetweenTurns());
    assertThat(requests).isEqualTo(run.spans()).isGreaterThan(1);
  }

  private static List<SpanView> spans(Slice request) {
    return Requests.items(request).stream().map(SpanView::new).toList();
  }

  /** Returns the position of each span's parent, or -1 for none. */
  private static List<Integer> parents(List<SpanView> spans) {
    List<Long> ids = spans.stream().map(SpanView::spanId).toList();
    return spans.stream().map(span -> ids.indexOf(span.parentId())).toList();
  }
}

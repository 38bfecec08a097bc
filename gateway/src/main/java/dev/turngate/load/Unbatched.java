package dev.turngate.load;

import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Slice;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Sends another workload's spans one to a request, as an SDK's simple span processor does. */
final class Unbatched implements Workload {
  private final Workload source;
  private final Deque<Item> waiting = new ArrayDeque<>();

  Unbatched(Workload source) {
    this.source = source;
  }

  @Override
  public Slice next() {
    if (waiting.isEmpty()) {
      waiting.addAll(Requests.items(source.next()));
    }
    return Requests.encode(List.of(waiting.remove()));
  }

  @Override
  public int spansPerRequest() {
    return 1;
  }

  @Override
  public boolean isBetweenTurns() {
    return waiting.isEmpty() && source.isBetweenTurns();
  }

  @Override
  public void beSmall(boolean small) {}
}

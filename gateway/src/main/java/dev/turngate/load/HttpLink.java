package dev.turngate.load;

import dev.turngate.otlp.Slice;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.atomic.LongAdder;

/** Sends over OTLP/HTTP, and waits out a gateway that says it is busy. */
final class HttpLink implements Senders.Link {
  private static final int MAX_TRIES = 100;

  final LongAdder refusals = new LongAdder();
  private final URI url;

  HttpLink(URI gateway) {
    url = gateway.resolve("/v1/traces");
  }

  @Override
  public void deliver(Slice request) throws IOException, InterruptedException {
    for (int tries = 1, status; (status = Http.post(url, request)) != 200; tries++) {
      if (status != 503 || tries == MAX_TRIES) {
        throw new IOException("the gateway answered " + status);
      }
      refusals.increment();
      Thread.sleep(100);
    }
  }
}

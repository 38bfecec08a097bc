package dev.turngate.load;

import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import java.io.IOException;
import java.net.URI;

/** Sends over OTLP/HTTP. */
public final class HttpLink extends Link {
  private final URI url;
  private final Encoding encoding;
  private final String key;

  public HttpLink(URI server) {
    this(server, Encoding.PROTO, "");
  }

  HttpLink(URI server, Encoding encoding, String key) {
    url = server.resolve(Signal.TRACES.path());
    this.encoding = encoding;
    this.key = key;
  }

  @Override
  Slice encode(Slice request) {
    return encoding.encode(request, Signal.TRACES.request());
  }

  @Override
  public boolean offer(Slice body) throws IOException {
    int status = Http.post(url, encoding, key, body);
    if (status != 200 && status != 503 && status != 429) {
      throw new IOException("the server answered " + status);
    }
    return status == 200;
  }
}

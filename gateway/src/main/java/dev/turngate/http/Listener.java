package dev.turngate.http;

import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Where and how a protocol is served.
 *
 * @param readTimeout how long a request's body may take, and a reader each piece of a reply
 */
public record Listener(InetSocketAddress address, Duration readTimeout, @Nullable Tls tls) {
  /** PEM files: the certificate chain, and its key in PKCS#8. */
  public record Tls(Path certificates, Path key) {}

  public boolean isLoopback() {
    return address.getAddress().isLoopbackAddress();
  }
}

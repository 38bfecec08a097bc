package dev.turngate.config;

import dev.turngate.http.Listener;
import dev.turngate.http.ServerCertificate;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the places where the gateway listens. */
final class ListenerSections {
  private static final Pattern ADDRESS = Pattern.compile("(\\[[^]]+]|[^:/\\s]*):(\\d{1,5})");

  private ListenerSections() {}

  /**
   * The OTLP receiver's ports.
   *
   * @param http without the receiver, still where the API and the metrics are
   */
  record Otlp(boolean isOn, @Nullable Listener http, @Nullable Listener grpc) {}

  static Otlp otlp(Setting root) {
    Setting receivers = root.get("receivers").allow("otlp", "openai");
    if (receivers.isListed() && receivers.entries().isEmpty()) {
      throw receivers.error("lists no receiver; allowed here: otlp, openai");
    }
    Setting otlp = receivers.get("otlp");
    Setting protocols = otlp.allow("protocols").get("protocols").allow("http", "grpc");
    boolean isOn = otlp.isListed() || !receivers.isListed();
    return new Otlp(
        isOn,
        isOn || !root.get("api").isListed() ? protocol(protocols, "http", 4318) : null,
        isOn ? protocol(protocols, "grpc", 4317) : null);
  }

  /** Returns null if the configuration lists other protocols but not this one. */
  private static @Nullable Listener protocol(Setting protocols, String name, int defaultPort) {
    Setting protocol = protocols.get(name);
    if (!protocol.isListed() && !protocols.entries().isEmpty()) {
      return null;
    }
    return read(protocol, new InetSocketAddress(InetAddress.getLoopbackAddress(), defaultPort));
  }

  /** A section that moves something to a port of its own. */
  static @Nullable Listener apart(Setting section) {
    return section.isListed() ? read(section, null) : null;
  }

  private static Listener read(Setting section, @Nullable InetSocketAddress fallback) {
    Setting endpoint = section.allow("endpoint", "read_timeout", "tls").get("endpoint");
    return new Listener(
        endpoint.hasValue() || fallback == null
            ? endpoint.as(
                ListenerSections::address,
                "an address and a port, such as 127.0.0.1:4318 or 0.0.0.0:4318")
            : fallback,
        Values.positiveDuration(section.get("read_timeout"), Duration.ofSeconds(30)),
        section.get("tls").isListed() ? tls(section.get("tls")) : null);
  }

  private static @Nullable InetSocketAddress address(String text) {
    Matcher parts = ADDRESS.matcher(text);
    if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65535) {
      return null;
    }
    var address =
        new InetSocketAddress(
            parts.group(1).isEmpty() ? "0.0.0.0" : parts.group(1),
            Integer.parseInt(parts.group(2)));
    return address.isUnresolved() ? null : address;
  }

  private static Listener.Tls tls(Setting section) {
    section.allow("cert_file", "key_file");
    var tls =
        new Listener.Tls(
            Values.readableFile(section.get("cert_file")),
            Values.readableFile(section.get("key_file")));
    try {
      new ServerCertificate(tls).context().build();
    } catch (IOException e) {
      throw section.error(String.valueOf(e.getMessage()));
    }
    return tls;
  }
}

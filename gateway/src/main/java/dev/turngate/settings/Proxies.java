package dev.turngate.settings;

import io.netty.handler.ipfilter.IpFilterRuleType;
import io.netty.handler.ipfilter.IpSubnetFilterRule;
import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the proxy for a destination: its own setting, or else the usual environment variables. */
public final class Proxies {
  private Proxies() {}

  public static @Nullable URI choose(Setting setting, URI destination) {
    if (setting.hasValue()) {
      return parse(setting.text(), setting, "expected");
    }
    String name = destination.getScheme().toUpperCase(Locale.ROOT) + "_PROXY";
    String proxy = variable(setting, name);
    String host =
        Objects.requireNonNullElse(destination.getHost(), destination.getAuthority())
            .toLowerCase(Locale.ROOT);
    boolean direct =
        host.matches("localhost|127\\.[\\d.]+|\\[::1]")
            || Stream.of(variable(setting, "NO_PROXY").toLowerCase(Locale.ROOT).split("[, ]+"))
                .anyMatch(entry -> exempts(entry, host, destination.getPort()));
    return proxy.isEmpty() || direct ? null : parse(proxy, setting, name + " is set, and must be");
  }

  private static String variable(Setting setting, String name) {
    Map<String, String> environment = setting.environment();
    return environment.getOrDefault(
        name, environment.getOrDefault(name.toLowerCase(Locale.ROOT), ""));
  }

  private static boolean exempts(String entry, String host, int port) {
    String name = entry.replaceFirst("^\\*?\\.", "").replaceFirst(":" + port + "$", "");
    if (name.matches("[\\d.]+/([12]?\\d|3[0-2])")
        && NetUtil.isValidIpV4Address(name.split("/", 2)[0])
        && NetUtil.isValidIpV4Address(host)) {
      return new IpSubnetFilterRule(name, IpFilterRuleType.ACCEPT)
          .matches(new InetSocketAddress(host, 0));
    }
    return name.equals("*") || host.equals(name) || host.endsWith("." + name);
  }

  /** The error does not quote the URL, which may hold a password. */
  private static URI parse(String text, Setting setting, String problem) {
    var error = setting.error(problem + " a proxy's URL, such as http://proxy.example.com:3128");
    try {
      var url = new URI(text.contains("://") ? text.strip() : "http://" + text.strip());
      if (!"http".equals(url.getScheme()) || url.getHost() == null) {
        throw error;
      }
      return url;
    } catch (URISyntaxException e) {
      throw error;
    }
  }
}

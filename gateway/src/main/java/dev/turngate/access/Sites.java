package dev.turngate.access;

import com.google.common.base.CharMatcher;
import dev.turngate.http.Headers;
import dev.turngate.http.Refusal;
import io.netty.util.NetUtil;
import java.util.Locale;
import java.util.regex.Pattern;

/** Keeps other websites from using the gateway through a visitor's browser. */
final class Sites {
  /** Names that no website can own. */
  private static final Pattern LOCAL =
      Pattern.compile("|(.+\\.)?localhost|host\\.(docker|containers)\\.internal");

  private static final CharMatcher DIGITS = CharMatcher.inRange('0', '9');

  private Sites() {}

  /** A website can point its own name at this machine, and its pages then count as ours. */
  static void checkHost(Headers request, AccessSettings settings) {
    String name = name(request.header("host"));
    boolean address = NetUtil.isValidIpV4Address(name) || NetUtil.isValidIpV6Address(name);
    if (!address && !LOCAL.matcher(name).matches() && !settings.hosts().contains(name)) {
      throw new Refusal(
          Refusal.Reason.FORBIDDEN,
          "this host name is not allowed; use localhost, or list it under auth.allowed_hosts");
    }
  }

  /** Browsers name the page's origin whenever it is another site's, and on every write. */
  static void checkOrigin(Headers request, AccessSettings settings) {
    String origin = request.header("origin");
    if (origin.isEmpty() || settings.corsOrigins().contains(origin)) {
      return;
    }
    String authority = origin.replaceFirst("^https?://", "");
    if (!authority.equalsIgnoreCase(request.header("host"))
        && !settings.hosts().contains(name(authority))) {
      throw new Refusal(
          Refusal.Reason.FORBIDDEN, "this origin is not allowed; list it under auth.cors_origins");
    }
  }

  private static String name(String authority) {
    String rest = DIGITS.trimTrailingFrom(authority);
    return (rest.endsWith(":") ? rest.substring(0, rest.length() - 1) : authority)
        .toLowerCase(Locale.ROOT);
  }
}

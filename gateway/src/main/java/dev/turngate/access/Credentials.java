package dev.turngate.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turngate.http.Headers;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** Finds the keys that a request presents. An SDK may send its vendor's key beside ours. */
final class Credentials {
  private Credentials() {}

  static List<String> of(Headers request) {
    var keys = new ArrayList<String>();
    String[] authorization = request.header("authorization").strip().split(" +", 2);
    if (authorization.length == 2 && authorization[0].equalsIgnoreCase("bearer")) {
      keys.add(authorization[1]);
    } else if (authorization.length == 2 && authorization[0].equalsIgnoreCase("basic")) {
      keys.addAll(basic(authorization[1]));
    }
    keys.add(request.header("x-api-key").strip());
    keys.removeIf(String::isEmpty);
    return keys;
  }

  /** The key may be the password or the user name. */
  private static List<String> basic(String encoded) {
    try {
      String[] pair = new String(Base64.getDecoder().decode(encoded), UTF_8).split(":", 2);
      return List.of(pair[pair.length - 1], pair[0]);
    } catch (IllegalArgumentException e) {
      return List.of();
    }
  }
}

package dev.turngate.testing;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.TreeMap;

/**
 * All that a gateway's API says of its sessions, in a form that two gateways can be compared by.
 */
public final class Stored {
  private Stored() {}

  public static Map<String, Object> of(Client client) {
    Map<String, Object> all = new TreeMap<>();
    for (JsonNode session : client.all(Client.SESSIONS)) {
      String id = session.get("id").asText();
      all.put(id, session);
      client
          .all(Client.session(id) + "/turns")
          .forEach(turn -> all.put(id + " " + turn.get("id"), turn));
      client
          .all(Client.session(id) + "/subagents")
          .forEach(subagent -> all.put(id + " " + subagent.get("id"), subagent));
      client
          .spans(id)
          .forEach(
              span -> all.put(id + " " + span.get("turn.id") + " " + span.id(), span.attributes()));
    }
    return all;
  }
}

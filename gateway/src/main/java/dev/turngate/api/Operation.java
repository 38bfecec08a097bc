package dev.turngate.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.access.Scope;
import dev.turngate.http.Response;
import dev.turngate.store.StoreReader;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One method on one path of the API.
 *
 * @param path as in the OpenAPI file, with each variable in braces
 */
public record Operation(String method, String path, Scope scope, Handler handler) {
  /** Runs on a worker thread. */
  public interface Handler {
    Response handle(Call call) throws SQLException;
  }

  /** A read that sees one state of the store. */
  interface Read {
    JsonNode from(Call call, StoreReader store) throws SQLException;
  }

  static Operation get(String path, Read read) {
    return new Operation(
        "GET",
        path,
        Scope.AGENTS_READ,
        call -> call.json(call.read(store -> read.from(call, store))));
  }

  /** The values of the variables, or null if the path is another. */
  @Nullable Map<String, String> match(List<String> segments) {
    List<String> template = List.of(path.substring(1).split("/", -1));
    if (template.size() != segments.size()) {
      return null;
    }
    Map<String, String> variables = new HashMap<>();
    for (int i = 0; i < template.size(); i++) {
      String part = template.get(i);
      if (part.startsWith("{")) {
        variables.put(part.substring(1, part.length() - 1), segments.get(i));
      } else if (!part.equals(segments.get(i))) {
        return null;
      }
    }
    return variables;
  }
}

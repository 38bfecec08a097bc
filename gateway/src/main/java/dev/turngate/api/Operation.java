package dev.turngate.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.access.Scope;
import dev.turngate.http.Refusal;
import dev.turngate.http.Request;
import dev.turngate.http.Response;
import dev.turngate.store.StoreReader;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One method on one path of the API.
 *
 * @param path as in the OpenAPI file, with each variable in braces
 * @param parameters the names that it takes in the query. {@code name[]} stands for any {@code
 *     name[key]}
 */
public record Operation(
    String method, String path, Scope scope, Handler handler, List<String> parameters) {
  Operation(String method, String path, Scope scope, Handler handler) {
    this(method, path, scope, handler, List.of());
  }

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

  /** Returns the same operation, taking these parameters too. */
  Operation taking(String... names) {
    return new Operation(
        method,
        path,
        scope,
        handler,
        Stream.concat(parameters.stream(), Stream.of(names)).toList());
  }

  /** Returns the same operation, taking the parameters that {@link Call#page} reads. */
  Operation paged() {
    return taking("limit", "order", "after");
  }

  /**
   * Refuses whatever the operation would not apply. A filter that is ignored would list too much,
   * and a script may delete that.
   */
  void checkParameters(Request request) {
    request
        .parameters()
        .forEach(
            (name, values) -> {
              if (!parameters.contains(name.replaceFirst("(?s)\\[.+]$", "[]"))
                  || name.endsWith("[]")) {
                throw Refusal.ofParameter(
                    name,
                    "Unknown parameter: "
                        + name
                        + ". This path takes "
                        + (parameters.isEmpty()
                            ? "none"
                            : String.join(", ", parameters).replace("[]", "[KEY]"))
                        + ".");
              }
              if (Set.copyOf(values).size() > 1) {
                throw Refusal.ofParameter(
                    name, name + " is given more than once, with different values.");
              }
            });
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

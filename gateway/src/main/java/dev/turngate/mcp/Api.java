package dev.turngate.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turngate.access.Grant;
import dev.turngate.api.ApiEndpoint;
import dev.turngate.content.Trees;
import dev.turngate.http.Outbound;
import dev.turngate.http.Refusal;
import dev.turngate.http.Request;
import java.sql.SQLException;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Calls the API in this process with the MCP request's headers, so that its checks of keys and
 * projects apply.
 */
record Api(ApiEndpoint endpoint, Request caller) {
  /**
   * Throws a {@link Refusal} where the API would answer with an error. An empty project is the
   * caller's own.
   */
  JsonNode get(String path, Map<String, String> parameters, String project) throws SQLException {
    if (!project.isEmpty() && !Grant.PROJECT_NAME.matcher(project).matches()) {
      throw new Refusal(Refusal.Reason.MALFORMED, "No project can have that name.");
    }
    String query =
        parameters.entrySet().stream()
            .map(each -> Outbound.escape(each.getKey()) + "=" + Outbound.escape(each.getValue()))
            .collect(Collectors.joining("&"));
    Request request =
        caller.toGet(
            path + "?" + query, project.isEmpty() ? Map.of() : Map.of("openai-project", project));
    return Trees.parsed(TextNode.valueOf(endpoint.serve(request).join().body().text()));
  }
}

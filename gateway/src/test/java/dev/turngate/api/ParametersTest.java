package dev.turngate.api;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.TestSpan.agent;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Client;
import dev.turngate.testing.TestGateway;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParametersTest {
  @Test
  void parameterThatWouldNotBeApplied_isRefusedByName(@TempDir Path folder) throws IOException {
    try (var gateway = new TestGateway(folder, "")) {
      gateway.store(agent(1, 0, "a").session("s"));
      Map<String, String> mistakes =
          new HashMap<>(
              Map.of(
                  "GET /v1/agents/sessions?user_id=x",
                  "user_id",
                  "GET /v1/agents/sessions?metadata=x",
                  "metadata",
                  "GET /v1/agents/sessions?metadata%5B%5D=x",
                  "metadata[]",
                  "GET /v1/agents/sessions?agent_id=",
                  "agent_id",
                  "GET /v1/agents/sessions?agent_id=a&agent_id=b",
                  "agent_id",
                  "GET /v1/agents/sessions/s?limit=1",
                  "limit",
                  "DELETE /v1/agents/sessions/s?dry_run=true",
                  "dry_run",
                  "GET /v1/dashboard/search?looped=yes",
                  "looped",
                  "GET /v1/dashboard/search?order=asc",
                  "order"));
      ApiTest.operations()
          .forEach(
              each ->
                  mistakes.put(
                      each.method() + " " + each.path().replaceAll("[{}]", "") + "?before=1",
                      "before"));
      mistakes.forEach(
          (call, name) -> {
            var reply =
                gateway
                    .client()
                    .call(
                        call.substring(0, call.indexOf(' ')),
                        call.substring(call.indexOf(' ') + 1));
            assertThat(reply.statusCode()).as(call).isEqualTo(400);
            assertThat(Client.json(reply).at("/error/param").asText()).isEqualTo(name);
            assertThat(Client.json(reply).at("/error/message").asText()).contains(name);
          });
      assertThat(gateway.client().all(SESSIONS)).hasSize(1);
    }
  }
}

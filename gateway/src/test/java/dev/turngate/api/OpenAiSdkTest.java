package dev.turngate.api;

import static dev.turngate.testing.Client.SESSIONS;
import static dev.turngate.testing.Client.session;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.openai.client.OpenAIClient;
import com.openai.client.okhttp.OpenAIOkHttpClient;
import com.openai.core.ObjectMappers;
import com.openai.errors.NotFoundException;
import com.openai.models.beta.agents.sessions.SessionListParams;
import com.openai.models.beta.agents.sessions.items.ItemListParams;
import com.openai.models.beta.agents.sessions.subagents.SubagentListParams;
import com.openai.models.beta.agents.sessions.traces.TraceListParams;
import com.openai.models.beta.agents.sessions.turns.TurnListParams;
import com.openai.services.blocking.beta.agents.SessionService;
import dev.turngate.testing.Client;
import dev.turngate.testing.TestGateway;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The official SDK, validating every response, over all the recordings. Pages are small, so that
 * each list has several.
 */
class OpenAiSdkTest {
  private static TestGateway gateway;
  private static OpenAIClient openAi;
  private static SessionService sessions;

  @BeforeAll
  static void replay(@TempDir Path folder) throws IOException {
    gateway = new TestGateway(folder, "");
    for (Path recording : Client.recordings()) {
      gateway.client().replay(recording);
    }
    gateway.settle();
    openAi =
        OpenAIOkHttpClient.builder()
            .baseUrl(gateway.url("http") + "/v1")
            .apiKey("any")
            .responseValidation(true)
            .build();
    sessions = openAi.beta().agents().sessions();
  }

  @AfterAll
  static void stop() {
    openAi.close();
    gateway.close();
  }

  private static List<String> ids(String path) {
    var ids =
        new ArrayList<>(
            gateway.client().all(path).stream().map(row -> row.get("id").asText()).toList());
    Collections.reverse(ids);
    assertThat(ids).doesNotHaveDuplicates();
    return ids;
  }

  private static Stream<String> idsOf(Iterable<?> items) {
    return StreamSupport.stream(items.spliterator(), false)
        .map(item -> ObjectMappers.jsonMapper().valueToTree(item).get("id").asText());
  }

  @Test
  void everyList_pagesThrough() {
    List<String> all =
        idsOf(sessions.list(SessionListParams.builder().limit(3).build()).autoPager()).toList();
    assertThat(all).hasSizeGreaterThan(20).isEqualTo(ids(SESSIONS));
    for (String id : all) {
      String path = session(id);
      assertThat(sessions.retrieve(id).id()).isEqualTo(id);
      assertThat(
              idsOf(
                  sessions.turns().list(id, TurnListParams.builder().limit(1).build()).autoPager()))
          .isEqualTo(ids(path + "/turns"));
      assertThat(
              idsOf(
                  sessions
                      .traces()
                      .list(id, TraceListParams.builder().limit(1).build())
                      .autoPager()))
          .isEqualTo(ids(path + "/turns"));
      assertThat(
              idsOf(
                  sessions.items().list(id, ItemListParams.builder().limit(5).build()).autoPager()))
          .isEqualTo(ids(path + "/items"));
      List<String> subagents =
          idsOf(
                  sessions
                      .subagents()
                      .list(id, SubagentListParams.builder().limit(1).build())
                      .autoPager())
              .toList();
      assertThat(subagents).isEqualTo(ids(path + "/subagents"));
      subagents.forEach(subagent -> checkSubagent(id, subagent));
    }
  }

  private static void checkSubagent(String session, String id) {
    String path = session(session) + "/subagents/" + Client.escape(id);
    var turns =
        com.openai.models.beta.agents.sessions.subagents.turns.TurnListParams.builder()
            .sessionId(session)
            .limit(1)
            .build();
    var items =
        com.openai.models.beta.agents.sessions.subagents.items.ItemListParams.builder()
            .sessionId(session)
            .limit(2)
            .build();
    assertThat(idsOf(sessions.subagents().turns().list(id, turns).autoPager()))
        .isNotEmpty()
        .isEqualTo(ids(path + "/turns"));
    assertThat(idsOf(sessions.subagents().items().list(id, items).autoPager()))
        .isEqualTo(ids(path + "/items"));
  }

  @Test
  void workedExample_hasItsItems() {
    List<JsonNode> items = gateway.client().all(session("sess_123") + "/items");

    assertThat(items.get(0).get("role").asText()).isEqualTo("user");
    assertThat(items.get(items.size() - 1).get("phase").asText()).isEqualTo("final_answer");
    assertThat(items)
        .filteredOn(item -> item.get("type").asText().equals("create_subagent_call"))
        .hasSize(2);
    assertThat(items)
        .filteredOn(item -> item.get("type").asText().equals("mcp_call"))
        .singleElement()
        .satisfies(
            call -> {
              assertThat(call.get("server_label").asText()).isEqualTo("demo_local");
              assertThat(call.get("name").asText()).isEqualTo("demo_capability_probe");
              assertThat(call.get("output").asText()).isEqualTo("ready");
            });
    assertThat(sessions.subagents().list("sess_123").data())
        .extracting(each -> each.name().orElseThrow())
        .containsExactly("Subagent B", "Subagent A");
  }

  @Test
  void missingSession_isTheSdksNotFound() {
    assertThatThrownBy(() -> sessions.retrieve("nobody"))
        .isInstanceOf(NotFoundException.class)
        .hasMessageEndingWith("nobody");
  }
}

package dev.turngate.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.access.Access;
import dev.turngate.access.AccessSettings;
import dev.turngate.receive.Arrivals;
import dev.turngate.testing.FakeClock;
import dev.turngate.testing.Seen;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;

public class ApiTest {
  public static List<Operation> operations() {
    return new ApiEndpoint(
            new Access(AccessSettings.DEFAULTS, List.of(), false),
            new Arrivals(new FakeClock()),
            null,
            new FakeClock())
        .operations();
  }

  @Test
  void openApiFile_hasEveryOperation_withItsScope() throws IOException {
    Map<String, Object> file = new Yaml().load(Files.readString(Path.of("../docs/openapi.yaml")));
    var documented = new ArrayList<String>();
    for (var path : Seen.JSON.valueToTree(file).get("paths").properties()) {
      for (var method : path.getValue().properties()) {
        if (ApiEndpoint.serves(path.getKey()) && !method.getKey().equals("parameters")) {
          documented.add(
              "%s %s %s"
                  .formatted(
                      method.getKey().toUpperCase(Locale.ROOT),
                      path.getKey(),
                      method.getValue().at("/security/0/key/0").asText()));
        }
      }
    }
    assertThat(documented)
        .containsExactlyInAnyOrderElementsOf(
            operations().stream()
                .map(each -> each.method() + " " + each.path() + " " + each.scope())
                .toList());
  }

  @Test
  void openApiFile_hasTheParametersThatEachOperationTakes() throws IOException {
    JsonNode file =
        Seen.JSON.valueToTree(
            new Yaml().<Object>load(Files.readString(Path.of("../docs/openapi.yaml"))));
    for (Operation operation : operations()) {
      assertThat(
              file.get("paths")
                  .get(operation.path())
                  .get(operation.method().toLowerCase(Locale.ROOT))
                  .path("parameters")
                  .valueStream()
                  .map(
                      each ->
                          each.has("$ref") ? file.at(each.get("$ref").asText().substring(1)) : each)
                  .filter(each -> each.get("in").asText().equals("query"))
                  .map(
                      each ->
                          each.get("name").asText()
                              + (each.path("style").asText().equals("deepObject") ? "[]" : "")))
          .as(operation.path())
          .containsExactlyInAnyOrderElementsOf(operation.parameters());
    }
  }
}

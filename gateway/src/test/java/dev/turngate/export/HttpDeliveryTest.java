package dev.turngate.export;

import static dev.turngate.testing.Client.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Slice;
import dev.turngate.testing.Provider;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class HttpDeliveryTest extends DeliveryContract {
  HttpDeliveryTest() throws IOException {
    super("otlp_http", new Provider());
  }

  @Override
  String answer(int status) {
    return "HTTP " + status;
  }

  static List<Arguments> answers() {
    String basic =
        Base64.getEncoder().encodeToString("pk-one:zqx/secret+of-the-project".getBytes(UTF_8));
    return List.of(
        Arguments.of(
            new ProtoWriter(0).varint(1, 3).text(2, "no such project: zqx-token").slice(),
            "no such project: [REDACTED]"),
        Arguments.of(
            Slice.of("{\"detail\": [{\"msg\": \"wrong key zqx\\/secret+of-the-project\"}]}"),
            "wrong key [REDACTED]"),
        Arguments.of(
            Slice.of("<html><h1>Denied</h1>\n<p>" + basic.substring(0, 20) + "...</p></html>"),
            "Denied [REDACTED]"),
        Arguments.of(Slice.of("red \u001b[31m\r\nline"), "red [31m line"));
  }

  @ParameterizedTest
  @MethodSource("answers")
  void providersWords_areShown_withoutSecrets(Slice body, String shown) throws IOException {
    provider.script = call -> new Provider.Reply(401, Map.of(), body);
    start(
        "headers: {x-key: zqx-token, authorization: 'Basic %s'}"
            .formatted(
                Base64.getEncoder()
                    .encodeToString("pk-one:zqx/secret+of-the-project".getBytes(UTF_8))));
    gateway.play(turn(1, 1));
    eventually(
        () -> assertThat(status().get("last_error").asText()).endsWith("HTTP 401: " + shown));
  }
}

package dev.turngate.export;

import static dev.turngate.testing.Client.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.otlp.Slice;
import dev.turngate.testing.GrpcProvider;
import dev.turngate.testing.Provider;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GrpcDeliveryTest extends DeliveryContract {
  GrpcDeliveryTest() throws IOException {
    super("otlp_grpc", new GrpcProvider());
  }

  @Override
  String answer(int status) {
    return "gRPC " + GrpcProvider.code(status) + (status == 413 ? ": too large" : "");
  }

  @Test
  void providersWords_areShown_withoutSecrets() throws IOException {
    provider.script =
        call ->
            new Provider.Reply(
                403, Map.of(), Slice.of("{\"message\": \"no such key: zqx-token\"}"));
    start("headers: {x-key: zqx-token}");
    gateway.play(turn(1, 1));
    eventually(
        () -> assertThat(status().get("last_error").asText()).endsWith("no such key: [REDACTED]"));
  }
}

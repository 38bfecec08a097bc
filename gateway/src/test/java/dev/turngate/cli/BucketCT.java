package dev.turngate.cli;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.agent;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.testing.Client;
import dev.turngate.testing.DuckDb;
import dev.turngate.testing.S3Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged jar writes its archive to a real S3 server. */
class BucketCT {
  private static final String CONFIG =
      """
      receivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0'}}}}
      turns: {grace: 100ms}
      exporters: {parquet: {path: 's3://lake/agents/', interval: 100ms, retry_on_failure: {max_interval: 200ms}}}
      """;

  @TempDir Path folder;

  private Jar serve(S3Server server, String secret) throws IOException {
    Files.writeString(folder.resolve("c.yaml"), CONFIG);
    return new Jar(
        folder,
        List.of(
            "env",
            "AWS_EC2_METADATA_DISABLED=true",
            "AWS_ENDPOINT_URL=" + server.url(),
            "AWS_ACCESS_KEY_ID=" + S3Server.KEY,
            "AWS_SECRET_ACCESS_KEY=" + secret),
        "serve",
        "--config=c.yaml");
  }

  @Test
  void rowsArriveOnce_afterAWrongKey_andAfterAKillThatFollowsAnUpload() throws Exception {
    try (var server = new S3Server()) {
      try (Jar jar = serve(server, "zqx-wrong")) {
        Client client = jar.client();
        client.replay(Path.of("recordings/worked-example"));
        eventually(
            () -> assertThat(jar.output()).contains("bucket lake", "403").doesNotContain("zqx"));
      }
      Path cursor = folder.resolve("data/turns/traces.parquet.cursor");
      String beforeTheUpload = Files.readString(cursor);
      try (Jar jar = serve(server, S3Server.SECRET)) {
        jar.client().awaitExported("parquet", 24);
      }
      Files.writeString(cursor, beforeTheUpload);
      try (Jar jar = serve(server, S3Server.SECRET)) {
        jar.client().send(agent(1, 0, "older").during(-9_000_000, -8_999_999).usage(30, 2));
        jar.client().awaitExported("parquet", 25);
      }
      Path lake = server.download(folder).resolve("agents");
      assertThat(DuckDb.query(lake, "SELECT count(*), sum(total_tokens) FROM turns"))
          .containsExactly("2 252500");
      assertThat(DuckDb.query(lake, "SELECT count(*), sum(total_tokens) FROM steps"))
          .containsExactly("25 252500");
    }
  }
}

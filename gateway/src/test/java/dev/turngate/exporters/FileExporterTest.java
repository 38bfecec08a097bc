package dev.turngate.exporters;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.span;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdInputStream;
import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import dev.turngate.testing.TestGateway;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FileExporterTest {
  private static final String FILE = "exporters: {file: {path: '${env:DIR}/t.jsonl'}}";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"{\"resourceSpans\":[{\"scope|2", "{\"res|2", "{\"resourceSpans\":[]}|3", "{}|3"})
  void lastLineWithoutABreak_isCutIfTorn_andKeptIfWhole(String tail, int lines) throws IOException {
    Path file = Files.writeString(folder.resolve("t.jsonl"), "{\"resourceSpans\":[]}\n" + tail);
    try (var gateway = new TestGateway(folder, FILE)) {
      gateway.play(agent(1, 0, "a"));
    }
    assertThat(Files.readAllLines(file)).hasSize(lines);
    assertThat(Seen.in(file)).extracting(Seen::id).containsExactly(1L);
  }

  @Test
  void rotation_splitsNoLine_andKeepsTheNewestBackups() throws IOException {
    String settings =
        "exporters: {file: {path: '${env:DIR}/out/t.jsonl', rotation: {max_size: 25KB, max_backups: 2}}}";
    try (var gateway = new TestGateway(folder, settings)) {
      gateway.play(
          LongStream.rangeClosed(1, 9)
              .mapToObj(i -> span(i, 0, "x".repeat(10_000)).trace(i))
              .toArray(TestSpan[]::new));
    }
    var ids = new ArrayList<Long>();
    try (var listing = Files.list(folder.resolve("out"))) {
      List<Path> files = listing.sorted().toList();
      assertThat(files.get(0)).hasFileName("t-2026-01-01T00-10-00.002.jsonl");
      for (Path file : files) {
        assertThat(Files.size(file)).isLessThanOrEqualTo(25_000);
        Seen.in(file).forEach(span -> ids.add(span.id()));
      }
    }
    assertThat(ids).containsExactly(5L, 6L, 7L, 8L, 9L);
  }

  @Test
  void fileThatCannotBeWritten_isRetried() throws IOException {
    Path file = folder.resolve("t.jsonl");
    try (var gateway = new TestGateway(folder, FILE)) {
      Files.delete(file);
      Files.createDirectory(file);
      gateway.play(agent(1, 0, "a"));
      eventually(
          () ->
              assertThat(gateway.client().metric("export_failures_total{exporter=\"file\"}"))
                  .isPositive());
      Files.delete(file);
      gateway.client().awaitExported("file", 1);
    }
    assertThat(Seen.in(file)).hasSize(1);
  }

  /** A kill between a write and the saving of its cursor leaves the cursor as it was before. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ", rotation: {max_size: 25KB}",
        ", rotation: {max_size: 25KB, compression: gzip}",
        ", rotation: {max_size: 25KB, compression: zstd}"
      })
  void linesWrittenBeforeAKill_areNotRepeated(String rotation) throws IOException {
    String settings = "exporters: {file: {path: '${env:DIR}/out/t.jsonl'%s}}".formatted(rotation);
    Path cursor = folder.resolve("data/turns/traces.file.cursor");
    LongFunction<TestSpan> big = i -> span(i, 0, "x".repeat(10_000)).trace(i);
    try (var gateway = new TestGateway(folder, settings)) {
      gateway.client().send(big.apply(1));
      gateway.drain();
      String saved = Files.readString(cursor);
      for (int kill = 0; kill < 2; kill++) {
        gateway.client().send(LongStream.range(2 + 4 * kill, 6 + 4 * kill).mapToObj(big).toList());
        gateway.drain();
        gateway.close();
        Files.writeString(cursor, saved);
        gateway.start();
      }
      gateway.client().send(big.apply(10));
      gateway.drain();
    }
    var ids = new ArrayList<Long>();
    try (var files = Files.list(folder.resolve("out"))) {
      for (Path file : files.sorted().toList()) {
        boolean isPlain = file.endsWith("t.jsonl") || !rotation.contains("compression");
        assertThat(file.toString())
            .endsWith(isPlain ? ".jsonl" : rotation.contains("gzip") ? ".jsonl.gz" : ".jsonl.zst");
        try (InputStream in = Files.newInputStream(file)) {
          InputStream plain =
              isPlain
                  ? in
                  : rotation.contains("gzip") ? new GZIPInputStream(in) : new ZstdInputStream(in);
          Seen.in(Files.write(folder.resolve("plain"), plain.readAllBytes()))
              .forEach(span -> ids.add(span.id()));
        }
      }
    }
    assertThat(ids).isEqualTo(LongStream.rangeClosed(1, 10).boxed().toList());
  }

  @Test
  void equalLogs_areEachWritten_alsoAcrossARestart() throws IOException {
    try (var gateway =
        new TestGateway(
            folder, "exporters: {file: {path: '${env:DIR}/t.jsonl', signals: [traces, logs]}}")) {
      for (int time = 0; time < 3; time++) {
        gateway
            .client()
            .post(
                "/v1/logs",
                Client.JSON,
                "{\"resourceLogs\":[{\"scopeLogs\":[{\"logRecords\":[{}]}]}]}".getBytes(UTF_8));
        gateway.client().awaitMetric("log_records_exported_total{exporter=\"file\"}", 1);
        gateway.close();
        gateway.start();
      }
    }
    assertThat(Files.readAllLines(folder.resolve("t.jsonl"))).hasSize(3);
  }
}

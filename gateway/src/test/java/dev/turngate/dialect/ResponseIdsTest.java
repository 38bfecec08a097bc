package dev.turngate.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanView;
import dev.turngate.testing.Client;
import dev.turngate.testing.Seen;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;

class ResponseIdsTest {
  @Test
  void quickCheck_passesEveryRecordedSpanThatHasAResponseId_andFewOthers() throws IOException {
    var dialects = new Dialects(Conventions.DEFAULTS);
    var spans = new ArrayList<SpanView>();
    for (Path recording : Client.recordings()) {
      for (JsonNode request :
          Seen.JSON.readTree(recording.resolve("case.json").toFile()).get("requests")) {
        Encoding encoding = Encoding.ofContentType(request.get("content_type").asText());
        if (request.get("path").asText().endsWith(Signal.TRACES.path())) {
          Slice body =
              Slice.of(Files.readAllBytes(recording.resolve(request.get("file").asText())));
          Requests.forEach(
              encoding.decode(body, Signal.TRACES.request()),
              span -> spans.add(new SpanView(span)));
        }
      }
    }
    assertThat(spans)
        .filteredOn(span -> dialects.read(span).get(Fact.RESPONSE_ID) != null)
        .hasSizeGreaterThan(100)
        .allMatch(Dialects::mayHaveResponseId);
    assertThat(spans).filteredOn(Dialects::mayHaveResponseId).hasSizeLessThan(spans.size() / 2);
  }
}

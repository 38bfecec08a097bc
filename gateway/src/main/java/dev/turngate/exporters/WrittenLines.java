package dev.turngate.exporters;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.io.ByteStreams;
import dev.turngate.otlp.JsonToProto;
import dev.turngate.otlp.ProtoToJson;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.ExportRecord;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import org.slf4j.LoggerFactory;

/**
 * The lines that a file got after its exporter's progress was last saved. Their records come again
 * after a crash. A record is left out only if its line is found, so a wrong checkpoint cannot lose
 * one.
 */
final class WrittenLines {
  /**
   * Unsaved lines are a batch or two. What is further on was written for other signals or
   * partitions.
   */
  private static final long MAX_BYTES = 256 << 20;

  private static final Set<String> IDS = Set.of("traceId", "spanId");

  private final Signal signal;
  private final Multiset<Long> fingerprints = HashMultiset.create();

  WrittenLines(Signal signal, InputStream lines) throws IOException {
    this.signal = signal;
    try (JsonParser in = JsonToProto.JSON.createParser(ByteStreams.limit(lines, MAX_BYTES))) {
      while (in.nextToken() != null) {
        fingerprints.add(fingerprint(in));
      }
    } catch (JsonProcessingException | CharConversionException e) {
      LoggerFactory.getLogger(WrittenLines.class)
          .debug("What follows in the file is cut short, or another program's", e);
    }
  }

  /** Returns whether the record's line is among them, and forgets that line. */
  boolean remove(ExportRecord record) throws IOException {
    if (isEmpty()) {
      return false;
    }
    Slice line = ProtoToJson.convert(record.body().plain(), signal.request());
    try (JsonParser in =
        JsonToProto.JSON.createParser(line.array(), line.offset(), line.length())) {
      in.nextToken();
      return fingerprints.remove(fingerprint(in));
    }
  }

  boolean isEmpty() {
    return fingerprints.isEmpty();
  }

  void clear() {
    fingerprints.clear();
  }

  /**
   * Spans are known by their ids, so their line is found even if the privacy settings have changed.
   */
  private long fingerprint(JsonParser in) throws IOException {
    Hasher hasher =
        Hashing.murmur3_128().newHasher().putUnencodedChars(String.valueOf(in.nextFieldName()));
    while (!in.getParsingContext().inRoot()) {
      if (in.nextToken().isScalarValue()
          && (signal != Signal.TRACES || IDS.contains(String.valueOf(in.currentName())))) {
        hasher.putUnencodedChars(in.getText());
      }
    }
    return hasher.hash().asLong();
  }
}

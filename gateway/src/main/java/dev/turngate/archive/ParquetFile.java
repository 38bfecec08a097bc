package dev.turngate.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.parquet.schema.LogicalTypeAnnotation.stringType;
import static org.apache.parquet.schema.LogicalTypeAnnotation.timestampType;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.DOUBLE;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.Compressed;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.RecordConsumer;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;

/**
 * One file of one row group, built in memory. It uses the parts of the library that need no Hadoop.
 */
final class ParquetFile {
  /**
   * The least and greatest values of a column are kept to this length, since a value may be a whole
   * prompt.
   */
  private static final int STATISTICS_BYTES = 64;

  private static final ParquetProperties PROPERTIES =
      ParquetProperties.builder()
          .withDictionaryEncoding("input", false)
          .withDictionaryEncoding("output", false)
          .withMinRowCountForPageSizeCheck(1)
          .build();

  private final Table table;
  private final MessageType schema;
  private final ColumnChunkPageWriteStore pages;
  private final ColumnWriteStore columns;
  private final RecordConsumer out;
  private long rows;

  ParquetFile(Table table) {
    this.table = table;
    schema =
        new MessageType(
            table.label(),
            table.types.entrySet().stream()
                .map(column -> type(column.getKey(), column.getValue()))
                .toList());
    pages =
        new ColumnChunkPageWriteStore(
            new ZstdPages(), schema, PROPERTIES.getAllocator(), STATISTICS_BYTES);
    columns = PROPERTIES.newColumnWriteStore(schema, pages);
    out = new ColumnIOFactory().getColumnIO(schema).getRecordWriter(columns);
  }

  private static Type type(String name, Table.Type type) {
    return switch (type) {
      case TEXT -> Types.optional(BINARY).as(stringType()).named(name);
      case INT -> Types.optional(INT64).named(name);
      case REAL -> Types.optional(DOUBLE).named(name);
      case FLAG -> Types.optional(BOOLEAN).named(name);
      case TIME ->
          Types.optional(INT64)
              .as(timestampType(true, LogicalTypeAnnotation.TimeUnit.MICROS))
              .named(name);
      case PAIRS ->
          Types.optionalMap()
              .key(BINARY)
              .as(stringType())
              .requiredValue(BINARY)
              .as(stringType())
              .named(name);
    };
  }

  void add(JsonNode row) {
    out.startMessage();
    int index = 0;
    for (var column : table.types.entrySet()) {
      JsonNode value = row.get(column.getKey());
      if (value != null && !value.isNull()) {
        field(column.getKey(), index, () -> write(column.getValue(), value));
      }
      index++;
    }
    out.endMessage();
    rows++;
  }

  private void field(String name, int index, Runnable value) {
    out.startField(name, index);
    value.run();
    out.endField(name, index);
  }

  private void write(Table.Type type, JsonNode value) {
    switch (type) {
      case TEXT -> write(value.asText());
      case INT -> out.addLong(value.asLong());
      case REAL -> out.addDouble(value.asDouble());
      case FLAG -> out.addBoolean(value.asBoolean());
      case TIME -> {
        Instant time = Instant.parse(value.asText());
        out.addLong(time.getEpochSecond() * 1_000_000 + time.getNano() / 1000);
      }
      case PAIRS -> {
        out.startGroup();
        if (!value.isEmpty()) {
          field("key_value", 0, () -> value.forEachEntry(this::writePair));
        }
        out.endGroup();
      }
    }
  }

  private void writePair(String key, JsonNode value) {
    out.startGroup();
    field("key", 0, () -> write(key));
    field("value", 1, () -> write(value.asText()));
    out.endGroup();
  }

  private void write(String text) {
    out.addBinary(Binary.fromConstantByteArray(text.getBytes(UTF_8)));
  }

  /** Returns about how large the file is so far. */
  long bytes() {
    return columns.getBufferedSize();
  }

  byte[] finish() throws IOException {
    var bytes = new ByteArrayOutputStream();
    out.flush();
    columns.flush();
    try (var file =
        new ParquetFileWriter(
            new InMemory(bytes),
            schema,
            ParquetFileWriter.Mode.CREATE,
            Long.MAX_VALUE,
            0,
            STATISTICS_BYTES,
            STATISTICS_BYTES,
            true)) {
      file.start();
      file.startBlock(rows);
      pages.flushToFileWriter(file);
      file.endBlock();
      file.end(Map.of());
    }
    return bytes.toByteArray();
  }

  private static final class ZstdPages implements CompressionCodecFactory.BytesInputCompressor {
    @Override
    public BytesInput compress(BytesInput page) throws IOException {
      return BytesInput.from(
          Compressed.of(Slice.of(page.toInputStream().readAllBytes())).zstd().buffer());
    }

    @Override
    public CompressionCodecName getCodecName() {
      return CompressionCodecName.ZSTD;
    }

    @Override
    public void release() {}
  }

  private record InMemory(ByteArrayOutputStream bytes) implements OutputFile {
    @Override
    public PositionOutputStream create(long blockBytes) {
      return new DelegatingPositionOutputStream(bytes) {
        @Override
        public long getPos() {
          return bytes.size();
        }
      };
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockBytes) {
      return create(blockBytes);
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}

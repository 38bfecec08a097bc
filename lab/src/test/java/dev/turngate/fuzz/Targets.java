package dev.turngate.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turngate.content.Content;
import dev.turngate.dialect.Conventions;
import dev.turngate.dialect.Dialects;
import dev.turngate.journal.FileJournal;
import dev.turngate.journal.Journal;
import dev.turngate.journal.Scratch;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.JsonToProto;
import dev.turngate.otlp.MalformedException;
import dev.turngate.otlp.ProtoToJson;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.SpanView;
import dev.turngate.otlp.TraceFile;
import dev.turngate.otlp.TraceId;
import dev.turngate.privacy.Privacy;
import dev.turngate.privacy.Scrubber;
import dev.turngate.privacy.Secrets;
import dev.turngate.testing.Seen;
import dev.turngate.turn.Enrichment;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Turn;
import dev.turngate.turn.Versions;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.proto.collector.logs.v1.ExportLogsServiceRequest;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceRequest;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * What scripts/fuzz aims at. Each may refuse its input, and must do nothing else that is unusual.
 */
@SuppressWarnings("IgnoredPureGetter") // Parsing is the check: it throws.
public final class Targets {
  private static final Dialects DIALECTS = new Dialects(Conventions.DEFAULTS);
  private static final Scrubber MASKS =
      new Scrubber(
          new Privacy(
              false,
              new TreeSet<>(),
              new TreeSet<>(Set.of("password")),
              new TreeSet<>(),
              new TreeSet<>(Set.of(Secrets.values())),
              100,
              false));

  private Targets() {}

  /** What was accepted must be OTLP to protobuf's own parser, and get through every later stage. */
  private static void follow(Slice request) throws IOException {
    var parsed = ExportTraceServiceRequest.parseFrom(request.buffer());
    List<Item> items = Requests.items(request);
    List<Seen> expected = Seen.in(parsed);
    assertThat(items).hasSameSizeAs(expected);
    var versions = new Versions();
    for (int i = 0; i < items.size(); i++) {
      var view = new SpanView(items.get(i));
      assertThat(view.name()).isEqualTo(expected.get(i).span().getName());
      assertThat(view.endNanos()).isEqualTo(expected.get(i).span().getEndTimeUnixNano());
      if (view.spanId() != 0) {
        versions.offer(FactsCodec.decode(FactsCodec.encode(List.of(DIALECTS.read(view)))).get(0));
        var content = new Content();
        content.add(new SpanView(items.get(i)), List.of());
        content.toJson(i % 2 == 0);
      }
    }
    if (versions.size() > 0) {
      Enrichment enrichment = new Turn(new TraceId(1, 1), versions).enrichment("default", true);
      items.stream()
          .filter(item -> SpanId.of(item) != 0)
          .forEach(item -> enrichment.apply(item, SpanId.of(item)));
    }
    assertThat(
            Requests.items(
                JsonToProto.convert(
                    ProtoToJson.convert(request, Signal.TRACES.request()),
                    Signal.TRACES.request())))
        .hasSameSizeAs(items);
    ExportTraceServiceRequest.parseFrom(MASKS.scrub(Signal.TRACES, request).buffer());
  }

  private static void decode(Encoding encoding, byte[] input) throws IOException {
    Slice request;
    try {
      request = encoding.decode(Slice.of(input), Signal.TRACES.request());
    } catch (MalformedException e) {
      return;
    }
    follow(request);
  }

  public static final class Wire {
    public static void fuzzerTestOneInput(byte[] input) throws IOException {
      decode(Encoding.PROTO, input);
    }
  }

  public static final class Json {
    public static void fuzzerTestOneInput(byte[] input) throws IOException {
      decode(Encoding.JSON, input);
    }
  }

  public static final class Files {
    public static void fuzzerTestOneInput(byte[] input) throws IOException, InterruptedException {
      try {
        TraceFile.read(
            new ByteArrayInputStream(input),
            (signal, request) -> {
              if (signal == Signal.TRACES) {
                ExportTraceServiceRequest.parseFrom(request.buffer());
              } else {
                ExportLogsServiceRequest.parseFrom(request.buffer());
              }
            });
      } catch (MalformedException e) {
        assertThat(e.getMessage()).isNotBlank();
      }
    }
  }

  /** The input is damage: where to cut the file, then offsets and the bytes to put there. */
  public static final class Recovery {
    private static final int FILE_HEADER = 8;
    private static final int RECORDS = 12;

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
      try (var scratch = Scratch.create("turngate-fuzz-")) {
        var records = IntStream.range(0, RECORDS).mapToObj(i -> ("record " + i).repeat(i)).toList();
        long[] offsets;
        try (var journal =
            new FileJournal(scratch.folder(), Long.MAX_VALUE, new SimpleMeterRegistry())) {
          offsets =
              journal.append(records.stream().map(each -> Slice.of(each).buffer()).toList()).join();
        }
        Path file = scratch.folder().resolve("0".repeat(20) + ".log");
        byte[] before = java.nio.file.Files.readAllBytes(file);
        byte[] after = damage(before, ByteBuffer.wrap(input));
        java.nio.file.Files.write(file, after);

        var intact = new ArrayList<String>();
        for (int i = 0; i < RECORDS; i++) {
          int from = FILE_HEADER + (int) offsets[i];
          int to = i + 1 < RECORDS ? FILE_HEADER + (int) offsets[i + 1] : before.length;
          if (to <= after.length && Arrays.equals(before, from, to, after, from, to)) {
            intact.add(records.get(i));
          }
        }
        intact.add("new");
        assertThat(reopen(scratch.folder())).isEqualTo(intact);
      }
    }

    private static byte[] damage(byte[] file, ByteBuffer plan) {
      int body = file.length - FILE_HEADER;
      byte[] damaged =
          Arrays.copyOf(
              file,
              plan.remaining() < 2 ? file.length : FILE_HEADER + 1 + plan.getChar() % (2 * body));
      for (int i = 0; i < 20 && plan.remaining() >= 3; i++) {
        damaged[FILE_HEADER + plan.getChar() % (damaged.length - FILE_HEADER)] = plan.get();
      }
      return damaged;
    }

    private static List<String> reopen(Path folder) throws IOException {
      try (var journal = new FileJournal(folder, Long.MAX_VALUE, new SimpleMeterRegistry())) {
        journal.append(List.of(Slice.of("new").buffer())).join();
        var read = new ArrayList<String>();
        Journal.Reader reader = journal.read(0);
        for (Journal.Entry entry; (entry = reader.peek()) != null; reader.advance()) {
          read.add(entry.bytes().view().text());
        }
        return read;
      }
    }
  }
}

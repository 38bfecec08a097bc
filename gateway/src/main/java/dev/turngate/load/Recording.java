package dev.turngate.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.content.Trees;
import dev.turngate.dialect.Conventions;
import dev.turngate.dialect.Dialects;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Encoding;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.ProtoReader;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.SpanView;
import io.opentelemetry.proto.trace.v1.Span;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The spans of one recorded run, which can be sent again and again as a run of its own. */
record Recording(
    Slice request,
    int spans,
    long startNanos,
    List<Integer> ids,
    List<Integer> names,
    List<Integer> times) {
  /** So many bytes at the end of each id are made new. */
  private static final int FRESH_BYTES = 6;

  /**
   * Reads a recording's folder, or else all those in it. Logs and the Agents SDK's own format are
   * left out.
   */
  static List<Recording> in(Path folder) throws IOException {
    var recordings = new ArrayList<Recording>();
    try (Stream<Path> files = Files.walk(folder, 2, FileVisitOption.FOLLOW_LINKS)) {
      for (Path index : files.filter(file -> file.endsWith("case.json")).sorted().toList()) {
        List<Item> spans = spans(index);
        if (!spans.isEmpty()) {
          recordings.add(of(Requests.encode(spans)));
        }
      }
    }
    return recordings;
  }

  private static List<Item> spans(Path index) throws IOException {
    Map<List<Object>, Item> spans = new LinkedHashMap<>();
    for (JsonNode request : Trees.JSON.readTree(index.toFile()).path("requests")) {
      Encoding encoding = Encoding.ofContentType(request.path("content_type").asText());
      if (encoding != null && request.path("path").asText().endsWith(Signal.TRACES.path())) {
        Slice body =
            Slice.of(Files.readAllBytes(index.resolveSibling(request.path("file").asText())));
        for (Item span : Requests.items(encoding.decode(body, Signal.TRACES.request()))) {
          spans.put(List.of(new SpanView(span).traceId(), SpanId.of(span)), span);
        }
      }
    }
    return List.copyOf(spans.values());
  }

  /**
   * Notes where the request has its ids, the names of its sessions and responses, and its times.
   */
  private static Recording of(Slice encoded) {
    byte[] request = encoded.copy();
    var dialects = new Dialects(Conventions.DEFAULTS);
    var ids = new ArrayList<Integer>();
    var times = new ArrayList<Integer>();
    Set<String> names = new HashSet<>();
    List<Item> spans = Requests.items(Slice.of(request));
    for (Item span : spans) {
      for (var in = new ProtoReader(span.bytes()); in.next(); ) {
        int end = in.encoded().offset() + in.encoded().length();
        switch (in.field()) {
          case Span.TRACE_ID_FIELD_NUMBER,
              Span.SPAN_ID_FIELD_NUMBER,
              Span.PARENT_SPAN_ID_FIELD_NUMBER ->
              ids.addAll(in.bytes().length() == 0 ? List.of() : List.of(end - FRESH_BYTES));
          case Span.START_TIME_UNIX_NANO_FIELD_NUMBER, Span.END_TIME_UNIX_NANO_FIELD_NUMBER ->
              times.add(end - Long.BYTES);
          default -> {}
        }
      }
      Facts facts = dialects.read(new SpanView(span));
      Stream.of(Fact.SESSION_ID, Fact.RESPONSE_ID)
          .map(facts::get)
          .filter(name -> name != null && name.matches("[!-~]{8,}"))
          .forEach(names::add);
    }
    String text = new String(request, ISO_8859_1);
    List<Integer> nameEnds =
        names.stream()
            .flatMap(name -> Pattern.compile(name, Pattern.LITERAL).matcher(text).results())
            .map(found -> found.end() - FRESH_BYTES)
            .toList();
    return new Recording(
        Slice.of(request),
        spans.size(),
        new SpanView(spans.get(0)).startNanos(),
        ids,
        nameEnds,
        times);
  }

  /** Returns the request with ids of its own, as if the run were taking place now. */
  Slice replay(SplittableRandom random) {
    byte[] copy = request.copy();
    byte[] salt = new byte[FRESH_BYTES];
    random.nextBytes(salt);
    for (int i = 0; i < FRESH_BYTES; i++) {
      for (int at : ids) {
        copy[at + i] ^= salt[i];
      }
      for (int at : names) {
        copy[at + i] = (byte) ('a' + Math.floorMod(request.array()[at + i] + salt[i], 26));
      }
    }
    ByteBuffer numbers = ByteBuffer.wrap(copy).order(ByteOrder.LITTLE_ENDIAN);
    long shiftNanos = System.currentTimeMillis() * 1_000_000 - startNanos;
    times.forEach(at -> numbers.putLong(at, numbers.getLong(at) + shiftNanos));
    return Slice.of(copy);
  }
}

package dev.turngate.store;

import com.google.common.collect.ListMultimap;
import dev.turngate.content.Content;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.Facts;
import dev.turngate.dialect.OpenAiAgents;
import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.SpanId;
import dev.turngate.otlp.SpanView;
import dev.turngate.turn.Enrichment;
import dev.turngate.turn.LogOwners;
import dev.turngate.turn.Outcome;
import dev.turngate.turn.Step;
import dev.turngate.turn.Turn;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.Versions;
import io.opentelemetry.proto.trace.v1.Span;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stored turn's spans, of which it holds one chunk at a time. They are enriched as they are read,
 * from the facts of all chunks, so an amendment never has to rewrite one.
 */
public final class StoredSpans {
  private static final Key EXCEPTION_MESSAGE = Key.of("exception.message");

  private final Database database;
  private final ChunkReader bodies;
  private final TurnKey key;
  private final List<Chunk> chunks;
  private final Turn turn;
  private final Map<Long, Integer> homes = new HashMap<>();

  private @Nullable Enrichment enrichment;
  private @Nullable ListMultimap<Step, Long> logKeys;
  private int opened = -1;
  private Map<Long, Item> openSpans = Map.of();

  StoredSpans(Database database, TurnKey key, List<Chunk> chunks) {
    this(database, key, chunks, new ChunkReader(database, key));
  }

  StoredSpans(Database database, TurnKey key, List<Chunk> chunks, ChunkReader bodies) {
    this.database = database;
    this.bodies = bodies;
    this.key = key;
    this.chunks = chunks;
    var versions = new Versions();
    for (int i = 0; i < chunks.size(); i++) {
      for (Facts facts : chunks.get(i).facts()) {
        if (versions.offer(facts)) {
          homes.put(facts.spanId(), i);
        }
      }
    }
    turn = new Turn(key.traceId(), versions);
  }

  public Turn turn() {
    return turn;
  }

  public Step step(long spanId) {
    return NotStored.unlessNull(turn.step(spanId), "span", SpanId.hex(spanId));
  }

  /** The steps in the order that opens each chunk once. */
  public List<Step> inStoredOrder() {
    return turn.steps().stream().sorted(Comparator.comparing(this::home)).toList();
  }

  private int home(Step step) {
    return Objects.requireNonNull(homes.get(step.id()));
  }

  public int chunks() {
    return chunks.size();
  }

  /** The winning spans of one chunk. */
  public List<Item> enriched(int chunk) throws SQLException {
    var spans = new ArrayList<Item>();
    open(chunk).forEach((id, span) -> spans.add(enrich(span, id)));
    return spans;
  }

  public Item enriched(Step step) throws SQLException {
    return enrich(span(step), step.id());
  }

  private Item enrich(Item span, long id) {
    if (enrichment == null) {
      enrichment = turn.enrichment(key.project(), true);
    }
    Item enriched = enrichment.apply(span, id);
    Facts ofTrace = turn.ofTrace();
    if (ofTrace == null || ofTrace.metadata().isEmpty() || id != turn.top().id()) {
      return enriched;
    }
    // The trace's own metadata is on no span, so the top one carries it for whoever imports the
    // turn.
    var out = new ProtoWriter(0).raw(enriched.without(OpenAiAgents.TRACE_METADATA).bytes());
    Attributes.write(
        out,
        Span.ATTRIBUTES_FIELD_NUMBER,
        OpenAiAgents.TRACE_METADATA,
        Columns.json(ofTrace.metadata()));
    return new Item(span.envelope(), out.slice());
  }

  /** Whether the turn has this span already, apart from its encoding and what an export adds. */
  boolean hasSame(Item span) throws SQLException {
    Step step = turn.step(SpanId.of(span));
    return step != null && asSent(span(step)).equals(asSent(span));
  }

  private static Slice asSent(Item span) {
    return span.without(Enrichment.PREFIX)
        .without(OpenAiAgents.TRACE_METADATA)
        .canonical(Signal.TRACES);
  }

  public Item span(Step step) throws SQLException {
    return Objects.requireNonNull(open(home(step)).get(step.id()));
  }

  /** Returns a failed step's longest error message. Its facts have only the start of one. */
  public @Nullable String wholeError(Step step) throws SQLException {
    if (step.outcome() != Outcome.FAILED) {
      return step.get(Fact.ERROR);
    }
    var span = new SpanView(span(step));
    return Stream.concat(
            Stream.of(step.get(Fact.ERROR), span.statusMessage()),
            span.events().stream().map(event -> event.text(EXCEPTION_MESSAGE)))
        .filter(text -> text != null && !text.isEmpty())
        .max(Comparator.comparingInt(String::length))
        .orElse(null);
  }

  /** The size of the spans that {@link #content} reads. */
  public static long contentBytes(Step step) {
    return step.sameCall().stream().mapToLong(each -> each.facts.bytes()).sum();
  }

  public Content content(Step step) throws SQLException {
    var content = new Content();
    for (Step twin : step.sameCall()) {
      content.add(new SpanView(span(twin)), twin.equals(step) ? logs(step) : List.of());
    }
    return content;
  }

  /** Returns the keys of the trace's logs that belong to this turn, by their step. */
  ListMultimap<Step, Long> logKeys() throws SQLException {
    if (logKeys == null) {
      logKeys = LogOwners.of(turn, EventRows.spanIds(key, database));
    }
    return logKeys;
  }

  private List<Item> logs(Step step) throws SQLException {
    var logs = new ArrayList<Item>();
    for (long logKey : logKeys().get(step)) {
      logs.addAll(EventRows.read(key, logKey, database));
    }
    return logs;
  }

  private Map<Long, Item> open(int index) throws SQLException {
    if (opened != index) {
      opened = -1;
      openSpans = new LinkedHashMap<>();
      for (Item span : Requests.items(bodies.read(chunks.get(index)))) {
        long id = SpanId.of(span);
        Step step = turn.step(id);
        if (step != null && home(step) == index) {
          openSpans.put(id, span);
        }
      }
      opened = index;
    }
    return openSpans;
  }
}

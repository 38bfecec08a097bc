package dev.turngate.assemble;

import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.turn.Compressed;
import dev.turngate.turn.Enrichment;
import dev.turngate.turn.FactsCodec;
import dev.turngate.turn.Revision;
import dev.turngate.turn.Turn;
import dev.turngate.turn.TurnKey;
import dev.turngate.turn.Versions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** An open turn's spans set against what was released of it before, and the revisions they make. */
final class Release {
  /** Spans are cut into chunks of about this size before compression. */
  private static final int CHUNK_BYTES = 1 << 20;

  private static final long NOTHING_COVERED = -1;

  private record Chunk(Revision.Kind kind, int spans, Compressed facts, Compressed body) {}

  private final TurnKey key;
  private final long sinceMillis;
  private final ClosedTurns closed;
  private final Turn turn;
  private final int arrived;
  private final List<Span> fresh = new ArrayList<>();
  private final List<Span> changed = new ArrayList<>();
  private final List<Chunk> chunks = new ArrayList<>();
  private boolean late;
  private boolean seenBefore;
  private boolean wasAgentWork;

  /** There must be at least one span. */
  Release(OpenTurn open, List<Span> spans, ClosedTurns closed) throws IOException {
    key = open.key;
    sinceMillis = open.openedMillis;
    this.closed = closed;
    arrived = count(spans);
    var versions = new Versions();
    closed.recall(
        key,
        revision -> {
          FactsCodec.decode(revision.facts()).forEach(versions::offer);
          seenBefore = true;
          late |= revision.kind() == Revision.Kind.CLOSED;
          wasAgentWork |= revision.summary().isAgentWork();
        });
    for (Span span : spans) {
      (versions.has(span.facts().spanId()) ? changed : fresh).add(span);
    }
    spans.forEach(span -> versions.offer(span.facts()));
    fresh.removeIf(span -> !versions.won(span.facts()));
    changed.removeIf(span -> !versions.won(span.facts()));
    turn = new Turn(key.traceId(), versions);
  }

  /** Repeats alone leave nothing to wait for. */
  boolean isReady() {
    return freshSpans() == 0 || turn.isWhole();
  }

  /** How many spans have an id that was not seen before. */
  int freshSpans() {
    return count(fresh);
  }

  int repeatedSpans() {
    return arrived - freshSpans();
  }

  private static int count(List<Span> spans) {
    return (int) spans.stream().filter(span -> span.facts().isSpan()).count();
  }

  /** Only the last says what intake is covered, so a crash among them loses nothing. */
  List<Revision> revisions(Revision.Kind kind, long nowMillis, long covered, long intakeEnd)
      throws IOException {
    Enrichment enrichment = turn.enrichment();
    cut(changed, Revision.Kind.AMENDED, enrichment);
    cut(fresh, freshSpans() == 0 ? Revision.Kind.AMENDED : kind, enrichment);
    if (seenBefore && !wasAgentWork && turn.summary().isAgentWork()) {
      // The store passed over these spans when they looked like any other trace's.
      closed.recall(
          key,
          old ->
              chunks.add(new Chunk(Revision.Kind.AMENDED, old.count(), old.facts(), old.body())));
    }
    if (chunks.isEmpty()) {
      chunks.add(chunk(Revision.Kind.AMENDED, List.of(), List.of()));
    }
    return finish(nowMillis, covered, intakeEnd);
  }

  /** Shows the store some of the spans, and covers nothing. Empty unless there is agent work. */
  List<Revision> preview(List<Span> unseen, long nowMillis, long intakeEnd) {
    if (turn.summary().isAgentWork()) {
      cut(unseen, Revision.Kind.OPEN, turn.enrichment());
    }
    return finish(nowMillis, NOTHING_COVERED, intakeEnd);
  }

  private List<Revision> finish(long nowMillis, long covered, long intakeEnd) {
    var revisions = new ArrayList<Revision>();
    for (Chunk chunk : chunks) {
      boolean last = revisions.size() == chunks.size() - 1;
      revisions.add(
          new Revision(
              key,
              nowMillis,
              last ? covered : NOTHING_COVERED,
              intakeEnd,
              sinceMillis,
              chunk.kind(),
              turn.summary(),
              chunk.spans(),
              chunk.facts(),
              chunk.body()));
    }
    return revisions;
  }

  private void cut(List<Span> spans, Revision.Kind kind, Enrichment enrichment) {
    var facts = new ArrayList<Facts>();
    var items = new ArrayList<Item>();
    var size = new Requests.Size();
    for (Span span : spans) {
      if (!span.facts().isSpan()) {
        facts.add(span.facts());
        continue;
      }
      Item item = enrichment.apply(span.item(), span.facts().spanId(), late);
      if (size.add(item) > CHUNK_BYTES && !items.isEmpty()) {
        chunks.add(chunk(kind, facts, items));
        facts.clear();
        items.clear();
        size = new Requests.Size();
        size.add(item);
      }
      facts.add(span.facts());
      items.add(item);
    }
    if (!facts.isEmpty()) {
      chunks.add(chunk(kind, facts, items));
    }
  }

  private static Chunk chunk(Revision.Kind kind, List<Facts> facts, List<Item> items) {
    return new Chunk(
        kind, items.size(), FactsCodec.encode(facts), Compressed.of(Requests.encode(items)));
  }
}

package dev.turngate.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.store.Page;
import dev.turngate.store.StoreReader;
import dev.turngate.store.StoredSpans;
import dev.turngate.store.StoredSubagent;
import dev.turngate.store.StoredTurn;
import dev.turngate.store.Subagents;
import dev.turngate.store.Turns;
import dev.turngate.turn.Step;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Pages through items, from one turn on into the next. */
final class ItemPages {
  /** A page ends early with the item that takes it past this. */
  private static final int ENOUGH_CHARS = 4 << 20;

  /** The turn after this one in the list's order, or the first for null. */
  private interface Next {
    @Nullable Items after(@Nullable String turnId) throws SQLException;
  }

  private final Call call;
  private final StoreReader store;
  private final Page.Query query;
  private final @Nullable ItemId cursor;
  private final List<ObjectNode> page = new ArrayList<>();
  private long chars;

  private ItemPages(Call call, StoreReader store) {
    this.call = call;
    this.store = store;
    query = call.page();
    cursor = query.after() == null ? null : ItemId.parse(query.after());
  }

  static JsonNode ofSession(Call call, StoreReader store) throws SQLException {
    var pages = new ItemPages(call, store);
    Turns turns = store.turns(call.session());
    Next next =
        after -> {
          List<StoredTurn> found = turns.list(pages.one(after)).rows();
          return found.isEmpty() ? null : pages.items(found.get(0));
        };
    return pages.read(
        pages.cursor == null ? next.after(null) : pages.items(pages.turnOf(pages.cursor)), next);
  }

  static JsonNode ofTurn(Call call, StoreReader store) throws SQLException {
    var pages = new ItemPages(call, store);
    return pages.read(pages.items(call.turn(store)), after -> null);
  }

  static JsonNode ofSubagent(Call call, StoreReader store) throws SQLException {
    var pages = new ItemPages(call, store);
    Subagents subagents = store.subagents(call.session());
    String id = call.variable("subagent_id");
    Next next =
        after -> {
          List<StoredSubagent.Run> found = subagents.turns(id, pages.one(after)).rows();
          return found.isEmpty() ? null : pages.items(found.get(0));
        };
    return pages.read(
        pages.cursor == null ? next.after(null) : pages.runOf(pages.cursor, id), next);
  }

  static JsonNode ofRun(Call call, StoreReader store) throws SQLException {
    var pages = new ItemPages(call, store);
    return pages.read(pages.items(SessionsApi.run(call, store)), after -> null);
  }

  private Page.Query one(@Nullable String after) {
    return new Page.Query(1, query.ascending(), after);
  }

  private StoredTurn turnOf(ItemId item) throws SQLException {
    StoredTurn turn = store.turns(call.session()).find(item.traceId(), item.part());
    if (turn == null) {
      throw ItemId.unknown(item);
    }
    return turn;
  }

  private Items runOf(ItemId item, String subagentId) throws SQLException {
    StoredTurn turn = turnOf(item);
    StoredSpans spans = spans(turn);
    Step step = spans.step(item.spanId());
    Step subagent = item.isOfStep() ? Items.owner(step) : step;
    if (subagent == null || !subagent.agentId().equals(subagentId)) {
      throw ItemId.unknown(item);
    }
    return new Items(turn, spans, subagent);
  }

  private Items items(StoredTurn turn) throws SQLException {
    return new Items(turn, spans(turn), null);
  }

  private Items items(StoredSubagent.Run run) throws SQLException {
    StoredSpans spans = spans(run.within());
    return new Items(run.within(), spans, spans.step(run.spanId()));
  }

  private StoredSpans spans(StoredTurn turn) throws SQLException {
    call.request().lease().close(); // The turn before is done with.
    return call.spans(store, turn);
  }

  private JsonNode read(@Nullable Items first, Next next) throws SQLException {
    if (first != null && cursor != null && !first.turn.traceId().equals(cursor.traceId())) {
      throw ItemId.unknown(cursor);
    }
    Items items = first;
    for (ItemId after = cursor;
        items != null && items.read(query.ascending(), after, this::take);
        after = null) {
      items = next.after(items.turnId);
    }
    return Shapes.list(new Page<>(page, items != null), item -> item);
  }

  private boolean take(ObjectNode item) {
    if (page.size() == query.limit() || chars > ENOUGH_CHARS) {
      return false;
    }
    chars += item.toString().length();
    return page.add(item);
  }
}

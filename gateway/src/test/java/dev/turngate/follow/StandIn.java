package dev.turngate.follow;

import static dev.turngate.testing.TestSpan.agent;
import static dev.turngate.testing.TestSpan.chat;
import static dev.turngate.testing.TestSpan.request;
import static dev.turngate.testing.TestSpan.tool;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import com.google.common.collect.Iterables;
import dev.turngate.otlp.ProtoToJson;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.testing.Provider;
import dev.turngate.testing.Seen;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The read side of a hosted Agents API, with the faults that the real one is said to have. */
final class StandIn implements AutoCloseable {
  static final class Turn {
    String id;
    long seconds;
    volatile boolean published;
    volatile boolean tooLarge;
    volatile long tokens;
    volatile int tools;
  }

  final Provider server = new Provider();
  final Map<String, List<Turn>> sessions = new ConcurrentSkipListMap<>(Comparator.reverseOrder());

  /** A status for a path, or 0 to answer it. */
  volatile ToIntFunction<String> fault = path -> 0;

  private int turns;

  StandIn() throws IOException {
    server.script =
        call -> {
          int status = fault.applyAsInt(call.path());
          return status == 0
              ? answer(new QueryStringDecoder(call.path()))
              : Provider.Reply.of(status);
        };
  }

  Turn add(String session, Clock clock) {
    var turn = new Turn();
    turn.id = "turn_" + ++turns;
    turn.seconds = clock.millis() / 1000;
    sessions.computeIfAbsent(session, first -> new CopyOnWriteArrayList<>()).add(turn);
    return turn;
  }

  private Provider.Reply answer(QueryStringDecoder url) throws IOException {
    String after = url.parameters().getOrDefault("after", List.of("")).get(0);
    String[] path = url.path().split("/", -1);
    if (path.length == 4) {
      return page(
          sessions.keySet().stream()
              .filter(id -> after.isEmpty() || id.compareTo(after) < 0)
              .map(
                  id ->
                      object(id)
                          .put("last_active_at", Iterables.getLast(sessions.get(id)).seconds)));
    }
    List<Turn> all = sessions.get(path[4]);
    if (all == null) {
      return Provider.Reply.of(404);
    }
    List<Turn> rest =
        all.subList(all.stream().map(turn -> turn.id).toList().indexOf(after) + 1, all.size());
    if (path[5].equals("turns")) {
      return page(
          rest.stream()
              .map(
                  turn ->
                      object(turn.id)
                          .put("status", "completed")
                          .put("created_at", turn.seconds)
                          .put("completed_at", turn.seconds)
                          .put("usage", turn.tokens)));
    }
    List<Turn> published = rest.stream().filter(turn -> turn.published).toList();
    if (!published.isEmpty() && published.get(0).tooLarge) {
      return new Provider.Reply(
          400, Map.of(), Slice.of("{\"error\":{\"code\":\"trace_too_large\"}}"));
    }
    return page(
        published.stream()
            .map(turn -> object(turn.id).putRawValue("otlp", new RawValue(otlp(path[4], turn)))));
  }

  private static String otlp(String session, Turn turn) {
    var spans =
        new ArrayList<>(List.of(agent(1, 0, "hosted").usage(turn.tokens, turn.tokens), chat(2, 1)));
    IntStream.range(0, turn.tools).forEach(n -> spans.add(tool(3 + n, 1, "t")));
    spans.forEach(
        span ->
            span.trace(Long.parseLong(turn.id.substring(5)))
                .with("openai.managed_agents.session.id", session)
                .with("openai.managed_agents.turn.id", turn.id));
    return ProtoToJson.convert(Slice.of(request(spans).toByteArray()), Signal.TRACES.request())
        .text();
  }

  private static ObjectNode object(String id) {
    return Seen.JSON.createObjectNode().put("id", id);
  }

  /** A row to a page, so that every list is paged. */
  private static Provider.Reply page(Stream<ObjectNode> rows) {
    List<ObjectNode> first = rows.limit(2).toList();
    ObjectNode page = Seen.JSON.createObjectNode().put("has_more", first.size() > 1);
    page.putArray("data").addAll(first.subList(0, Math.min(1, first.size())));
    return new Provider.Reply(200, Map.of(), Slice.of(page.toString()));
  }

  @Override
  public void close() {
    server.close();
  }
}

package dev.turngate.cli;

import static dev.turngate.testing.Client.eventually;
import static dev.turngate.testing.TestSpan.chat;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.testing.Client;
import dev.turngate.testing.TestSpan;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A week of several customers' turns through the jar and its commands, checked against sums that
 * the test keeps.
 */
class WeekIT {
  private static final List<String> ZONES = List.of("America/Los_Angeles", "Asia/Kathmandu");
  private static final List<String> FIGURES =
      List.of(
          "turns", "failed", "p50_ms", "p95_ms", "input_tokens", "cached_tokens", "output_tokens");

  /** {@code second} counts from the test spans' epoch. */
  private record Sent(
      long trace,
      String session,
      String user,
      String agent,
      long second,
      long seconds,
      boolean failed,
      long input,
      int thumbs) {
    String day(String zone) {
      return LocalDate.ofInstant(
              Instant.ofEpochSecond(TestSpan.EPOCH_SECONDS + second), ZoneId.of(zone))
          .toString();
    }

    /** At the list price of gpt-4o, with 100 cached tokens and 10 of output. */
    long nanoDollars() {
      return (input - 100) * 2500 + 100 * 1250 + 10 * 10_000;
    }

    TestSpan root() {
      TestSpan root =
          TestSpan.agent(1, 0, agent)
              .trace(trace)
              .session(session)
              .with("user.id", user)
              .during(second, second + seconds)
              .said("word" + user + "x" + trace, "done");
      return failed ? root.failed("no") : root;
    }

    TestSpan call() {
      return chat(2, 1)
          .trace(trace)
          .during(second, second + 1)
          .with("gen_ai.request.model", "gpt-4o")
          .usage(input, 10)
          .with("gen_ai.usage.cache_read.input_tokens", 100);
    }

    String score() {
      return "{'name': 'thumbs', 'value': %d, 'comment': 'from %s', 'trace_id': '%032x'}"
          .formatted(thumbs, user, trace);
    }
  }

  @TempDir Path folder;
  final List<Sent> turns = new ArrayList<>();

  private Jar serve() throws IOException {
    Files.writeString(
        folder.resolve("c.yaml"),
        "receivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0'}}}}\nturns: {grace: 100ms}");
    return new Jar(folder, "serve", "--config", "c.yaml");
  }

  private String run(Client client, String command) throws IOException {
    return Jar.run(folder, 0, (command + " --url " + client.url()).split(" ", -1));
  }

  private static String expected(List<Sent> group) {
    List<Long> seconds = group.stream().map(Sent::seconds).sorted().toList();
    int count = group.size();
    return "%s %d %d"
        .formatted(
            List.of(
                count,
                group.stream().filter(Sent::failed).count(),
                1000 * seconds.get((count + 1) / 2 - 1),
                1000 * seconds.get((95 * count + 99) / 100 - 1),
                group.stream().mapToLong(Sent::input).sum(),
                100 * count,
                10 * count),
            group.stream().mapToLong(Sent::nanoDollars).sum(),
            Math.round(1e6 * group.stream().mapToInt(Sent::thumbs).sum() / count));
  }

  private static String actual(JsonNode row) {
    return "%s %d %d"
        .formatted(
            FIGURES.stream().map(name -> row.get(name).asLong()).toList(),
            Math.round(row.get("cost").asDouble() * 1e9),
            Math.round(1e6 * row.at("/scores/thumbs").asDouble()));
  }

  private void check(Client client) {
    for (String zone : ZONES) {
      Map<String, Function<Sent, String>> groupings =
          Map.of(
              "day", turn -> turn.day(zone), "agent", Sent::agent, "metadata.user.id", Sent::user);
      groupings.forEach(
          (by, name) -> {
            Map<String, String> wanted =
                turns.stream()
                    .filter(
                        turn ->
                            turn.day(zone).compareTo("2027-01-16") >= 0
                                && turn.day(zone).compareTo("2027-01-20") <= 0)
                    .collect(
                        Collectors.groupingBy(
                            name,
                            Collectors.collectingAndThen(Collectors.toList(), WeekIT::expected)));
            eventually(
                () ->
                    assertThat(
                            client
                                .json(
                                    "/v1/usage?from=2027-01-16&to=2027-01-20&by="
                                        + by
                                        + "&time_zone="
                                        + zone)
                                .get("data")
                                .valueStream()
                                .collect(
                                    Collectors.toMap(
                                        row -> row.get("name").asText(), WeekIT::actual)))
                        .as("%s in %s", by, zone)
                        .isEqualTo(wanted));
          });
    }
    eventually(
        () -> assertThat(actual(client.json("/v1/usage").get("total"))).isEqualTo(expected(turns)));
  }

  private String storeFiles() throws IOException {
    return Files.readString(folder.resolve("data/sessions.db"), StandardCharsets.ISO_8859_1)
        + Files.readString(folder.resolve("data/sessions.db-wal"), StandardCharsets.ISO_8859_1);
  }

  @Test
  void everyFigure_isExact_afterLateSpans_aKill_aDeletionAndAnErasure() throws IOException {
    var random = new Random(17);
    for (long trace = 1; trace <= 700; trace++) {
      turns.add(
          new Sent(
              trace,
              "s" + random.nextInt(60),
              "customer" + (char) ('a' + random.nextInt(9)),
              "agent" + random.nextInt(3),
              random.nextInt(7 * 86_400),
              1 + random.nextInt(90),
              random.nextInt(8) == 0,
              100 + random.nextInt(5000),
              random.nextInt(2)));
    }
    try (var gateway = serve()) {
      Client client = gateway.client();
      client.score(turns.subList(0, 300).stream().map(Sent::score).toList().toString());
      client.send(turns.stream().map(Sent::root).toList());
      client.send(turns.subList(0, 500).stream().map(Sent::call).toList());
      eventually(
          () -> assertThat(client.json("/v1/usage").at("/total/turns").asInt()).isEqualTo(700));
      client.send(turns.subList(500, 700).stream().map(Sent::call).toList());
      client.score(turns.subList(300, 700).stream().map(Sent::score).toList().toString());
      gateway.kill();
    }
    List<Sent> erased;
    try (var gateway = serve()) {
      Client client = gateway.client();
      check(client);
      assertThat(client.call("DELETE", Client.session("s7")).statusCode()).isEqualTo(200);
      turns.removeIf(turn -> turn.session().equals("s7"));
      erased = turns.stream().filter(turn -> turn.user().equals("customerc")).toList();
      assertThat(run(client, "erase --user customerc"))
          .contains("Would erase " + erased.size() + " turns");
      assertThat(storeFiles()).contains("wordcustomerc", "from customerc");
      assertThat(run(client, "erase --user customerc --yes"))
          .contains("Erased " + erased.size() + " turns", "%032x".formatted(erased.get(0).trace()));
      turns.removeAll(erased);
      gateway.kill();
    }
    assertThat(storeFiles()).doesNotContain("customerc");
    try (var gateway = serve()) {
      Client client = gateway.client();
      client.send(erased.stream().map(Sent::root).toList());
      client.score(erased.stream().map(Sent::score).toList().toString());
      client.awaitMetric("intake_lag_bytes", 0);
      client.awaitMetric("turns_open", 0);
      client.awaitStored();
      check(client);
      assertThat(storeFiles()).doesNotContain("customerc");
      assertThat(run(client, "usage --by metadata.user.id"))
          .containsPattern("USER.ID +TURNS .* COST +thumbs")
          .containsPattern("Total +" + turns.size() + " ");
      assertThat(
              run(client, "usage --by day --csv --time-zone UTC --from 2027-01-16 --to 2027-01-17")
                  .lines()
                  .map(line -> line.split(",", 2)[0]))
          .containsExactly("name", "2027-01-16", "2027-01-17");
    }
  }
}

package dev.turngate.chaos;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turngate.content.Trees;
import dev.turngate.load.Http;
import dev.turngate.otlp.JsonToProto;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceFile;
import dev.turngate.testing.DuckDb;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Sets what each destination has against the ledger, and prints the result. */
final class Audit {
  private final Ledger ledger;
  private boolean sound = true;

  Audit(Ledger ledger) {
    this.ledger = ledger;
    System.out.printf(
        Locale.ROOT,
        "%,d spans acknowledged%n%-10s %8s %8s %9s %8s %11s%n",
        ledger.spans(),
        "",
        "lost",
        "altered",
        "invented",
        "leaked",
        "duplicates");
  }

  void check(String name, Ledger.Account account, boolean mayRepeat) {
    System.out.printf(
        Locale.ROOT,
        "%-10s %,8d %,8d %,9d %,8d %,11d%n",
        name,
        account.missing(),
        account.altered,
        account.invented,
        account.leaked,
        account.duplicates);
    sound &=
        account.missing()
                + account.altered
                + account.invented
                + account.leaked
                + (mayRepeat ? 0 : account.duplicates)
            == 0;
  }

  /** The provider must lack exactly one span, which must be all that is parked. */
  void checkParked(String name, Ledger.Account account, Path folder, boolean mayRepeat)
      throws IOException, InterruptedException {
    int refused = account.missing();
    Set<Ledger.Id> parked = new HashSet<>();
    try (Stream<Path> files = Files.isDirectory(folder) ? Files.list(folder) : Stream.empty()) {
      for (Path file : files.toList()) {
        read(
            file,
            request -> {
              account.got(request);
              Requests.forEach(request, span -> parked.add(Ledger.id(span)));
            });
      }
    }
    check(name, account, mayRepeat);
    System.out.printf(
        Locale.ROOT, "%s refused %d span, and %d is parked%n", name, refused, parked.size());
    sound &= refused == 1 && parked.size() == 1;
  }

  void checkFile(Path file) throws IOException, InterruptedException {
    var account = ledger.new Account();
    read(file, account::got);
    check("file", account, false);
  }

  private static void read(Path file, Consumer<Slice> action)
      throws IOException, InterruptedException {
    try (InputStream in = Files.newInputStream(file)) {
      TraceFile.read(in, (signal, request) -> action.accept(request));
    }
  }

  void checkStore(URI gateway) throws IOException {
    var account = ledger.new Account();
    long tokens = 0;
    long counted = 0;
    String after = "";
    for (boolean more = true; more; ) {
      JsonNode page =
          Trees.JSON.readTree(
              Http.get(gateway.resolve("/v1/agents/sessions?limit=100&after=" + after)));
      for (JsonNode session : page.path("data")) {
        after = session.path("id").asText();
        tokens += session.at("/usage/total_tokens").asLong();
        counted += session.at("/turngate/spans").asLong();
        account.got(
            JsonToProto.convert(
                Slice.of(Http.get(gateway.resolve("/v1/agents/sessions/" + after + "/otlp"))),
                Signal.TRACES.request()));
      }
      more = page.path("has_more").asBoolean();
    }
    check("store", account, false);
    System.out.printf(
        Locale.ROOT, "tokens: %,d in the ledger, %,d in the store%n", ledger.tokens(), tokens);
    sound &= tokens == ledger.tokens() && counted == ledger.spans();
  }

  /** Returns 0 if a file has just been taken back. */
  static long archivedSpans(Path lake) {
    try {
      return Long.parseLong(DuckDb.query(lake, "SELECT sum(sign) FROM steps").get(0));
    } catch (IOException e) {
      return 0;
    }
  }

  /** Each span must stand exactly once, and both tables must sum to the ledger's tokens. */
  void checkArchive(Path lake) throws IOException {
    String found =
        DuckDb.query(
                lake,
                """
                SELECT count(*), count(*) FILTER (times != 1), sum(tokens), (SELECT sum(total_tokens) FROM turns)
                FROM (SELECT sum(sign) AS times, sum(total_tokens) AS tokens FROM steps GROUP BY trace_id, span_id)
                """)
            .get(0);
    System.out.printf(
        Locale.ROOT,
        "archive: %s spans, %s of them not once; %s tokens in steps, %s in turns%n",
        (Object[]) found.split(" "));
    sound &= found.equals(ledger.spans() + " 0 " + ledger.tokens() + " " + ledger.tokens());
  }

  boolean isSound() {
    return sound && ledger.spans() > 0;
  }
}

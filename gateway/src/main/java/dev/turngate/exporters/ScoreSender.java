package dev.turngate.exporters;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.turngate.export.Exporter;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.score.Score;
import dev.turngate.score.ScoreApi;
import dev.turngate.score.ScoreEvents;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.SignalRecord;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Sends the scores among an exporter's logs to its provider's own API, and the other logs as usual.
 */
record ScoreSender(
    ScoreApi api,
    URI tracesUrl,
    HttpPoster client,
    Exporter.Sender otherLogs,
    Set<ScoreApi.Post> accepted)
    implements Exporter.Sender {
  /** A batch that is given up leaves its accepted requests behind, and this many are remembered. */
  private static final int MAX_REMEMBERED = 20_000;

  ScoreSender(ScoreApi api, URI tracesUrl, HttpPoster client, Exporter.Sender otherLogs) {
    this(
        api,
        tracesUrl,
        client,
        otherLogs,
        Collections.newSetFromMap(
            Caffeine.newBuilder()
                .maximumWeight(MAX_REMEMBERED)
                .<ScoreApi.Post, Boolean>weigher(
                    (post, known) -> 1 + post.body().toString().length() / 500)
                .executor(Runnable::run)
                .build()
                .asMap()));
  }

  /**
   * A retry goes on after the requests that were accepted, so that a rate limit cannot keep a batch
   * from ending.
   */
  @Override
  public Exporter.Receipt send(List<ExportRecord> batch) throws Exception {
    Map<String, Score> scores = new LinkedHashMap<>();
    var others = new ArrayList<Item>();
    long skipped = 0;
    for (ExportRecord record : batch) {
      for (Item log : Requests.items(record.body().plain())) {
        Score score = ScoreEvents.read(log);
        if (score == null && ScoreEvents.idOf(log) == null) {
          others.add(log);
        } else if (score != null && api.canSend(score)) {
          scores.put(score.id(), score);
        } else {
          skipped++; // The route's privacy has hidden what the provider needs.
        }
      }
    }
    List<ScoreApi.Post> posts = api.posts(List.copyOf(scores.values()));
    for (ScoreApi.Post post : posts) {
      if (!accepted.contains(post)) {
        client.postJson(url(post.path()), Slice.of(post.body().toString()));
        accepted.add(post);
      }
    }
    Exporter.Receipt rest =
        others.isEmpty()
            ? Exporter.Receipt.ALL_KEPT
            : otherLogs.send(List.of(SignalRecord.of(Signal.LOGS, others)));
    posts.forEach(accepted::remove);
    return new Exporter.Receipt(skipped + rest.skipped(), rest.rejected(), rest.message());
  }

  private URI url(String path) {
    String base =
        tracesUrl.getRawPath().replaceFirst("(" + api.tracesPath() + "|/v1/traces)/*$", "");
    return tracesUrl.resolve(base + path);
  }
}

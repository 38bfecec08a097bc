package dev.turngate.exporters;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import dev.turngate.access.TokenBucket;
import dev.turngate.export.ExportRefusedException;
import dev.turngate.export.Exporter;
import dev.turngate.export.RetryLaterException;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.turn.ExportRecord;
import dev.turngate.turn.Revision;
import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Posts one alert's messages: one for each turn, and one for all of them in a storm. */
final class WebhookExporter implements Exporter {
  private static final int MESSAGES_A_MINUTE = 10;

  /** Once those are used up, alerts gather for this long. */
  private static final Duration STORM_WAIT = Duration.ofSeconds(30);

  private final URI url;
  private final AlertMessage message;
  private final HttpPoster client;
  private final TokenBucket messages;

  WebhookExporter(WebhookSettings settings, Clock clock) throws IOException {
    url = settings.url();
    message = new AlertMessage(settings);
    client =
        new HttpPoster(
            settings.client(), List.of(url), List.of(url.getRawPath().split("/", -1)), clock);
    messages = new TokenBucket(MESSAGES_A_MINUTE / 60.0, MESSAGES_A_MINUTE, clock);
  }

  @Override
  public int batchBytes() {
    return 4 << 20;
  }

  @Override
  public Duration linger() {
    return messages.available() < 1 ? STORM_WAIT : Exporter.super.linger();
  }

  @Override
  public Sender sender(Signal signal, Checkpoint checkpoint) {
    return new Poster();
  }

  /** A retry goes on with the same messages, after those that were accepted. */
  private final class Poster implements Sender {
    private final Deque<ObjectNode> unsent = new ArrayDeque<>();
    private String batchId = "";

    @Override
    public Receipt send(List<ExportRecord> batch) throws IOException, InterruptedException {
      List<Revision> alerts = batch.stream().map(Revision.class::cast).toList();
      if (unsent.isEmpty() || !batchId.equals(message.id(alerts))) {
        batchId = message.id(alerts);
        double available = messages.available();
        unsent.clear();
        Lists.partition(alerts, alerts.size() > available ? alerts.size() : 1)
            .forEach(some -> unsent.add(message.of(some)));
        messages.take(Math.min(available, alerts.size()));
      }
      for (; !unsent.isEmpty(); unsent.remove()) {
        try {
          client.postJson(url, Slice.of(unsent.element().toString()));
        } catch (ExportRefusedException e) {
          // The gateway writes the whole body, so the fault is the receiver's or its URL's.
          throw new RetryLaterException(String.valueOf(e.getMessage()), Duration.ZERO);
        }
      }
      return Receipt.ALL_KEPT;
    }
  }

  @Override
  public void close() {
    client.close();
  }
}

package dev.turngate.store;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.turngate.dialect.Fact;
import dev.turngate.dialect.SpanType;
import dev.turngate.dialect.Usage;
import dev.turngate.otlp.ProtoReader;
import dev.turngate.otlp.Slice;
import dev.turngate.proto.StoreProto;
import dev.turngate.proto.StoreProto.TurnUsage.Row;
import dev.turngate.turn.Cost;
import dev.turngate.turn.CostSource;
import dev.turngate.turn.Outcome;
import dev.turngate.turn.Step;
import dev.turngate.turn.Summary;
import dev.turngate.turn.Turn;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What one closed turn used, in its stored form. A report reads a million of these, so each method
 * decodes only the part that it is asked for.
 */
record TurnUsage(Slice encoded) {
  static TurnUsage of(Turn turn) {
    Summary summary = turn.summary();
    var usage = StoreProto.TurnUsage.newBuilder().setStartMillis(startMillis(summary));
    Row.Builder whole = usage.getTurnBuilder().setName(summary.agentId());
    addCall(whole, summary.endNanos() - summary.startNanos(), summary.outcome());
    addTokens(whole, summary.usage(), summary.cost(), null);
    Map<String, Row.Builder> models = new HashMap<>();
    Map<String, Row.Builder> tools = new HashMap<>();
    Map<String, Row.Builder> servers = new HashMap<>();
    for (Step step : turn.steps()) {
      if (step.type() == SpanType.GENERATION || step.counted().isKnown()) {
        Row.Builder model =
            models.computeIfAbsent(
                step.countedModel(), name -> usage.addModelsBuilder().setName(name));
        addTokens(model, step.counted(), step.countedCost(), step.costSource());
        whole.setCostSources(whole.getCostSources() | model.getCostSources());
        if (step.type() == SpanType.GENERATION) {
          addCall(model, step.durationNanos(), step.outcome());
        }
      }
      if (step.type() == SpanType.TOOL) {
        addCall(
            tools.computeIfAbsent(step.toolName(), name -> usage.addToolsBuilder().setName(name)),
            step.durationNanos(),
            step.outcome());
        String server = step.get(Fact.MCP_SERVER);
        if (server != null) {
          addCall(
              servers.computeIfAbsent(server, name -> usage.addMcpServersBuilder().setName(name)),
              step.durationNanos(),
              step.outcome());
        }
      }
    }
    summary
        .metadata()
        .forEach((key, value) -> usage.addMetadataBuilder().setKey(key).setValue(value));
    return new TurnUsage(Slice.of(usage.build().toByteArray()));
  }

  static long startMillis(Summary turn) {
    return TimeUnit.NANOSECONDS.toMillis(turn.startNanos());
  }

  private static void addCall(Row.Builder row, long nanos, Outcome outcome) {
    row.addMicros(TimeUnit.NANOSECONDS.toMicros(nanos))
        .setFailed(row.getFailed() + (outcome == Outcome.FAILED ? 1 : 0));
  }

  private static void addTokens(
      Row.Builder row, Usage usage, Cost cost, @Nullable CostSource source) {
    if (usage.input() >= 0) {
      row.setInputTokens(row.getInputTokens() + usage.input());
    }
    if (usage.output() >= 0) {
      row.setOutputTokens(row.getOutputTokens() + usage.output());
    }
    if (usage.cacheRead() >= 0) {
      row.setCachedTokens(row.getCachedTokens() + usage.cacheRead());
    }
    if (cost.nanos() >= 0) {
      row.setCost(row.getCost() + cost.nanos());
    }
    row.setCostPartial(row.getCostPartial() || cost.partial())
        .setCostSources(row.getCostSources() | (source == null ? 0 : bit(source)));
  }

  @SuppressWarnings("EnumOrdinal")
  static int bit(CostSource source) {
    return 1 << source.ordinal();
  }

  long startMillis() {
    var in = new ProtoReader(encoded);
    return in.next() && in.field() == StoreProto.TurnUsage.START_MILLIS_FIELD_NUMBER
        ? in.number()
        : 0;
  }

  List<Row> rows(Dimension dimension) {
    var rows = new ArrayList<Row>(1);
    try {
      for (var in = new ProtoReader(encoded); in.next() && in.field() <= dimension.field; ) {
        if (in.field() == dimension.field) {
          Slice row = in.bytes();
          rows.add(Row.parser().parseFrom(row.array(), row.offset(), row.length()));
        }
      }
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException("a turn's usage is damaged", e);
    }
    return rows;
  }

  @Nullable String metadata(Slice key) {
    for (var in = new ProtoReader(encoded); in.next(); ) {
      if (in.field() == StoreProto.TurnUsage.METADATA_FIELD_NUMBER) {
        var pair = new ProtoReader(in.bytes());
        if (pair.next() && pair.bytes().equals(key)) {
          return pair.next() ? pair.text() : "";
        }
      }
    }
    return null;
  }
}

package dev.turngate.turn;

import com.google.common.collect.Maps;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.UnsafeByteOperations;
import dev.turngate.journal.NewerRecordException;
import dev.turngate.otlp.ProtoReader;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import dev.turngate.proto.JournalProto;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Converts the records of the turn journal to and from their stored form, which journal.proto
 * describes.
 */
@SuppressWarnings(
    "EnumOrdinal") // JournalFormatTest checks that the positions are the schema's numbers.
final class ExportRecordCodec {
  private static final Map<Figure, FieldDescriptor> FIGURE_FIELDS =
      Maps.toMap(
          Figure.ALL,
          figure ->
              Objects.requireNonNull(
                  JournalProto.ExportRecord.getDescriptor().findFieldByName(figure.label()),
                  () -> "journal.proto has no field for " + figure));

  private ExportRecordCodec() {}

  static ByteBuffer encode(ExportRecord record) {
    var destinations = new ProtoWriter(32);
    record
        .destinations()
        .forEach(
            (name, privacyId) ->
                destinations.text(1, name).varint(2, Integer.toUnsignedLong(privacyId)));
    var out =
        JournalProto.ExportRecord.newBuilder()
            .setProject(record.key().project())
            .setTraceId(wrap(record.key().traceId().bytes()))
            .setTimeMillis(record.timeMillis())
            .setCoveredIntake(record.coveredIntake())
            .setIntakeEnd(record.intakeEnd())
            .setCount(record.count())
            .setDestinations(wrap(destinations.slice()))
            .setBody(wrap(record.body().frame()));
    if (record instanceof Revision revision) {
      write(revision, out);
    } else {
      out.setSignalValue(record.signal().ordinal());
    }
    return ByteBuffer.wrap(out.build().toByteArray());
  }

  private static void write(Revision revision, JournalProto.ExportRecord.Builder out) {
    out.setKindValue(revision.kind().ordinal())
        .setSinceMillis(revision.sinceMillis())
        .setFacts(wrap(revision.facts().frame()))
        .setResolved(wrap(revision.resolved().frame()));
    if (!revision.sources().equals(Revision.Sources.NONE)) {
      out.setSourceFacts(wrap(revision.sources().facts().frame()))
          .setSourceSpans(wrap(revision.sources().body().frame()));
    }
    Revision.Release release = revision.release();
    out.setStateValue(release.state().ordinal())
        .addAllWithdrawn(release.withdrawn())
        .addAllCalledServices(release.calledServices())
        .setTraceSpans(release.traceSpans())
        .setDropped(wrap(release.dropped()))
        .addAllAlerts(release.alerts());
    Tally tally = revision.tally();
    if (tally != null) {
      out.getTallyBuilder()
          .setSteps(wrap(tally.steps().frame()))
          .setTurnRowValue(tally.turnRow().ordinal())
          .setHasTop(tally.hasTop())
          .setRetracts(tally.retracts());
    }
    Optional.ofNullable(revision.newHistory())
        .ifPresent(body -> out.setNewHistory(wrap(body.frame())));
    if (release.isCopy()) {
      out.setCopyOf(release.copyOf());
    }
    Summary turn = revision.summary();
    out.setSessionId(turn.sessionId())
        .setTurnId(turn.turnId())
        .setOutcome(turn.outcome().label())
        .setStartNanos(turn.startNanos())
        .setEndNanos(turn.endNanos())
        .setAgentId(turn.agentId())
        .setMetadata(wrap(FactsCodec.writeMetadata(turn.metadata())))
        .setCost(turn.cost().nanos())
        .setCostPartial(turn.cost().partial());
    Optional.ofNullable(turn.agentName()).ifPresent(out::setAgentName);
    Optional.ofNullable(turn.model()).ifPresent(out::setModel);
    Optional.ofNullable(turn.error()).ifPresent(out::setError);
    if (turn.usage().isKnown()) {
      out.setUsage(FactsCodec.toProto(turn.usage()));
    }
    FIGURE_FIELDS.forEach((figure, field) -> out.setField(field, turn.figures().get(figure)));
  }

  static ExportRecord decode(Slice bytes) {
    JournalProto.ExportRecord in = parse(bytes);
    var key = new TurnKey(in.getProject(), TraceId.of(copy(in.getTraceId())));
    Map<String, Integer> destinations = new HashMap<>();
    for (var pairs = new ProtoReader(copy(in.getDestinations())); pairs.next(); ) {
      String name = pairs.text();
      pairs.next();
      destinations.put(name, (int) pairs.number());
    }
    if (in.hasSignal()) {
      return new SignalRecord(
          NewerRecordException.choose(Signal.values(), in.getSignalValue()),
          key,
          in.getTimeMillis(),
          in.getCoveredIntake(),
          in.getIntakeEnd(),
          destinations,
          in.getCount(),
          frame(in.getBody()));
    }
    return new Revision(
        key,
        in.getTimeMillis(),
        in.getCoveredIntake(),
        in.getIntakeEnd(),
        in.getSinceMillis(),
        NewerRecordException.choose(Revision.Kind.values(), in.getKindValue()),
        destinations,
        new Revision.Release(
            NewerRecordException.choose(TurnState.values(), in.getStateValue()),
            Set.copyOf(in.getWithdrawnList()),
            Set.copyOf(in.getCalledServicesList()),
            in.getTraceSpans(),
            copy(in.getDropped()),
            Set.copyOf(in.getAlertsList()),
            in.hasCopyOf() ? in.getCopyOf() : Revision.Release.ORIGINAL),
        summary(in),
        in.getCount(),
        frame(in.getFacts()),
        frame(in.getResolved()),
        in.hasSourceFacts()
            ? new Revision.Sources(frame(in.getSourceFacts()), frame(in.getSourceSpans()))
            : Revision.Sources.NONE,
        frame(in.getBody()),
        in.hasNewHistory() ? frame(in.getNewHistory()) : null,
        in.hasTally() ? tally(in.getTally()) : null);
  }

  private static Tally tally(JournalProto.Tally in) {
    return new Tally(
        frame(in.getSteps()),
        NewerRecordException.choose(Tally.TurnRow.values(), in.getTurnRowValue()),
        in.getHasTop(),
        in.getRetracts());
  }

  private static Summary summary(JournalProto.ExportRecord in) {
    return new Summary(
        in.getSessionId(),
        in.getTurnId(),
        Outcome.ofLabel(in.getOutcome()),
        in.getStartNanos(),
        in.getEndNanos(),
        FactsCodec.fromProto(in.getUsage()),
        new Cost(in.getCost(), in.getCostPartial()),
        in.getAgentId(),
        in.hasAgentName() ? in.getAgentName() : null,
        in.hasModel() ? in.getModel() : null,
        in.hasError() ? in.getError() : null,
        Figures.of(figure -> (Long) in.getField(FIGURE_FIELDS.get(figure))),
        FactsCodec.readMetadata(copy(in.getMetadata())));
  }

  /** The parsed message points into the bytes, so that each large field is copied only once. */
  private static JournalProto.ExportRecord parse(Slice bytes) {
    CodedInputStream in = wrap(bytes).newCodedInput();
    in.enableAliasing(true);
    try {
      return JournalProto.ExportRecord.parseFrom(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ByteString wrap(Slice bytes) {
    return UnsafeByteOperations.unsafeWrap(bytes.array(), bytes.offset(), bytes.length());
  }

  private static Slice copy(ByteString bytes) {
    return Slice.of(bytes.toByteArray());
  }

  private static Compressed frame(ByteString bytes) {
    return new Compressed(copy(bytes));
  }
}

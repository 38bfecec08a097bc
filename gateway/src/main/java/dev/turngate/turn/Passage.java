package dev.turngate.turn;

import dev.turngate.otlp.Fields;
import dev.turngate.otlp.Item;
import dev.turngate.otlp.Requests;
import dev.turngate.otlp.Signal;
import dev.turngate.otlp.TraceId;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;

/** Logs or metrics, which pass from journal to journal as they came. Its key names no trace. */
public record Passage(
    Signal signal,
    TurnKey key,
    long timeMillis,
    long coveredIntake,
    long intakeEnd,
    Map<String, Integer> takers,
    int count,
    Compressed body)
    implements Parcel {

  /** For items that are on their way out, and have no place in a journal. */
  public static Passage of(Signal signal, List<Item> items) {
    var nowhere = new TurnKey("", TraceId.INVALID);
    return new Passage(
        signal,
        nowhere,
        0,
        0,
        0,
        Map.of(),
        signal.count(items),
        Compressed.lazily(Requests.encode(items)));
  }

  public Passage with(Compressed newBody) {
    return new Passage(signal, key, timeMillis, coveredIntake, intakeEnd, takers, count, newBody);
  }

  @Override
  @SuppressWarnings("EnumOrdinal")
  public ByteBuffer encode() {
    return ParcelFields.begin(this, 0)
        .varint(ParcelFields.SIGNAL, signal.ordinal())
        .slice()
        .buffer();
  }

  static Passage decode(Fields in) {
    return new Passage(
        List.of(Signal.values()).get((int) in.number(ParcelFields.SIGNAL)),
        ParcelFields.key(in),
        in.number(ParcelFields.TIME),
        in.number(ParcelFields.COVERED_INTAKE),
        in.number(ParcelFields.INTAKE_END),
        ParcelFields.takers(in),
        (int) in.number(ParcelFields.COUNT),
        new Compressed(in.bytes(ParcelFields.BODY)));
  }
}

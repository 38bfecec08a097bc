package dev.turngate.turn;

import dev.turngate.otlp.Fields;
import dev.turngate.otlp.Signal;
import java.nio.ByteBuffer;
import java.util.List;

/** Logs or metrics, which pass from journal to journal as they came. Its key names no trace. */
public record Passage(
    Signal signal,
    TurnKey key,
    long timeMillis,
    long coveredIntake,
    long intakeEnd,
    int count,
    Compressed body)
    implements Parcel {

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
        (int) in.number(ParcelFields.COUNT),
        new Compressed(in.bytes(ParcelFields.BODY)));
  }
}

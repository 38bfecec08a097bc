package dev.turngate.turn;

import dev.turngate.otlp.Fields;
import dev.turngate.otlp.ProtoReader;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.TraceId;
import java.util.HashMap;
import java.util.Map;

/** The stored form of a {@link Parcel}, as protobuf. The numbers are part of the format. */
final class ParcelFields {
  static final int PROJECT = 1;
  static final int TRACE_ID = 2;
  static final int TIME = 3;
  static final int COVERED_INTAKE = 4;
  static final int INTAKE_END = 5;
  static final int COUNT = 6;
  static final int BODY = 7;

  /** Only a passage has it. A revision's own fields follow. */
  static final int SIGNAL = 8;

  private static final int TAKERS = 30;

  static final int HIGHEST = 34;

  private ParcelFields() {}

  /** Writes what every parcel has, with room for so many more bytes. */
  static ProtoWriter begin(Parcel parcel, int moreBytes) {
    var takers = new ProtoWriter(32);
    parcel
        .takers()
        .forEach((name, mark) -> takers.text(1, name).varint(2, Integer.toUnsignedLong(mark)));
    return new ProtoWriter(parcel.body().frame().length() + moreBytes + 100)
        .text(PROJECT, parcel.key().project())
        .bytes(TRACE_ID, parcel.key().traceId().bytes())
        .varint(TIME, parcel.timeMillis())
        .varint(COVERED_INTAKE, parcel.coveredIntake())
        .varint(INTAKE_END, parcel.intakeEnd())
        .varint(COUNT, parcel.count())
        .bytes(TAKERS, takers.slice())
        .bytes(BODY, parcel.body().frame());
  }

  static Map<String, Integer> takers(Fields fields) {
    Map<String, Integer> takers = new HashMap<>();
    for (var in = new ProtoReader(fields.bytes(TAKERS)); in.next(); ) {
      String name = in.text();
      in.next();
      takers.put(name, (int) in.number());
    }
    return takers;
  }

  static TurnKey key(Fields in) {
    return new TurnKey(in.text(PROJECT), TraceId.of(in.bytes(TRACE_ID)));
  }
}

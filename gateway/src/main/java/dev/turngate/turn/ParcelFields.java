package dev.turngate.turn;

import dev.turngate.otlp.Fields;
import dev.turngate.otlp.ProtoWriter;
import dev.turngate.otlp.TraceId;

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

  static final int HIGHEST = 31;

  private ParcelFields() {}

  /** Writes what every parcel has, with room for so many more bytes. */
  static ProtoWriter begin(Parcel parcel, int moreBytes) {
    return new ProtoWriter(parcel.body().frame().length() + moreBytes + 100)
        .text(PROJECT, parcel.key().project())
        .bytes(TRACE_ID, parcel.key().traceId().bytes())
        .varint(TIME, parcel.timeMillis())
        .varint(COVERED_INTAKE, parcel.coveredIntake())
        .varint(INTAKE_END, parcel.intakeEnd())
        .varint(COUNT, parcel.count())
        .bytes(BODY, parcel.body().frame());
  }

  static TurnKey key(Fields in) {
    return new TurnKey(in.text(PROJECT), TraceId.of(in.bytes(TRACE_ID)));
  }
}

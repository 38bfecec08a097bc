package dev.turngate.otlp;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Numbers at any place in a byte array, little-endian unless they say otherwise. */
final class Words {
  static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  private Words() {}

  static long bigEndian(Slice bytes, int at) {
    return Long.reverseBytes((long) LONGS.get(bytes.array(), bytes.offset() + at));
  }
}

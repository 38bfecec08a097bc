package dev.turngate.http;

import dev.turngate.otlp.Borrowed;
import dev.turngate.otlp.Slice;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.io.InputStream;

/**
 * A request's bytes on the heap, charged to its lease as they grow. One thread at a time may use
 * it.
 */
public final class Body {
  public static final int MAX_BYTES = 64 << 20;
  private static final int FIRST_BYTES = 16 << 10;

  private final Budget.Lease lease;
  private final long expectedBytes;
  private byte[] array = new byte[0];
  private int capacity;
  private int length;

  /** {@code expectedBytes} caps the growth; negative when unknown. */
  Body(Budget.Lease lease, long expectedBytes) {
    this.lease = lease;
    this.expectedBytes = expectedBytes < 0 ? MAX_BYTES : expectedBytes;
  }

  /** Reads to the end of the stream, under the same limits as a body from the network. */
  public static Body read(InputStream in, long expectedBytes, Budget.Lease lease)
      throws IOException {
    var body = new Body(lease, expectedBytes);
    for (int first = in.read(); first >= 0; first = in.read()) {
      body.reserve(1);
      body.array[body.length++] = (byte) first;
      body.length += in.readNBytes(body.array, body.length, body.capacity - body.length);
    }
    return body;
  }

  void append(ByteBuf bytes) {
    int more = bytes.readableBytes();
    reserve(more);
    bytes.readBytes(array, length, more);
    length += more;
  }

  private void reserve(int more) {
    int needed = length + more;
    if (needed > MAX_BYTES) {
      throw tooLarge();
    }
    if (needed > capacity) {
      long generous = Math.max(FIRST_BYTES, capacity * 16L);
      int wanted = (int) Math.max(needed, Math.min(generous, expectedBytes));
      lease.add(wanted - capacity);
      capacity = wanted;
      byte[] larger = lease.borrow(capacity);
      System.arraycopy(array, 0, larger, 0, length);
      lease.giveBack(array);
      array = larger;
    }
  }

  public static Refusal tooLarge() {
    return new Refusal(
        Refusal.Reason.TOO_LARGE, "the body is over 64 MiB, as sent or after decompression");
  }

  /** The returned bytes are valid until the body is discarded or its lease closes. */
  public Borrowed<Slice> bytes() {
    return new Borrowed<>(new Slice(array, 0, length));
  }

  /** Gives the memory back before the request ends. */
  public void discard() {
    lease.add(-capacity);
    lease.giveBack(array);
    array = new byte[0];
    capacity = 0;
    length = 0;
  }
}

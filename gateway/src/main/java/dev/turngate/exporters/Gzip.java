package dev.turngate.exporters;

import com.google.common.base.Preconditions;
import com.intel.gkl.compression.IntelDeflater;
import dev.turngate.http.Budget;
import dev.turngate.journal.Scratch;
import dev.turngate.otlp.Slice;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gzips the bodies of requests. ISA-L is several times as fast as the JDK's zlib, but it is bundled
 * only for Linux and macOS on x86-64.
 */
final class Gzip {
  private static final Logger log = LoggerFactory.getLogger(Gzip.class);
  private static final byte[] HEADER = {0x1f, (byte) 0x8b, Deflater.DEFLATED, 0, 0, 0, 0, 0, 0, -1};
  private static final int TRAILER_BYTES = 2 * Integer.BYTES;

  static final boolean HAS_ISAL = loadIsal();

  /** Each instance also holds a zlib stream that only the garbage collector frees. */
  private static final ThreadLocal<Deflater> ISAL =
      ThreadLocal.withInitial(() -> new IntelDeflater(Deflater.BEST_SPEED, true));

  private Gzip() {}

  /**
   * The binding unpacks its library into a folder and deletes it only on a clean exit, so this
   * gives it a folder of its own and deletes that at once.
   */
  private static boolean loadIsal() {
    boolean isLoaded = false;
    try (var scratch = Scratch.create("turngate")) {
      isLoaded = new IntelDeflater().load(scratch.folder().toFile());
    } catch (IOException | UncheckedIOException e) {
      log.debug("Cannot use the temporary folder", e);
    }
    return isLoaded;
  }

  static Slice compress(Slice body) {
    // The binding refuses an empty input.
    return compress(
        body, HAS_ISAL && body.length() > 0 ? ISAL.get() : new Deflater(Deflater.BEST_SPEED, true));
  }

  static Slice compress(Slice body, Deflater deflater) {
    try (Budget.Lease lease = Otlp.ARRAYS.lease()) {
      return frame(
          body, deflate(body, deflater, lease.borrow(body.length() + body.length() / 8 + 1024)));
    }
  }

  private static Slice deflate(Slice body, Deflater deflater, byte[] room) {
    try {
      // The binding reads from the array's start, whatever offset it is given.
      deflater.setInput(body.offset() == 0 ? body.array() : body.copy(), 0, body.length());
      deflater.finish();
      int length = deflater.deflate(room, 0, room.length);
      Preconditions.checkState(deflater.finished());
      return new Slice(room, 0, length);
    } finally {
      deflater.reset(); // This lets go of the input.
      deflater.end(); // The binding starts anew with its next input.
    }
  }

  private static Slice frame(Slice body, Slice deflated) {
    var crc = new CRC32();
    crc.update(body.buffer());
    return Slice.of(
        ByteBuffer.allocate(HEADER.length + deflated.length() + TRAILER_BYTES)
            .order(ByteOrder.LITTLE_ENDIAN)
            .put(HEADER)
            .put(deflated.buffer())
            .putInt((int) crc.getValue())
            .putInt(body.length())
            .array());
  }
}

package dev.turngate.otlp;

import java.io.ByteArrayOutputStream;

/** Gathers what is written, and hands it over without a copy. */
public final class SliceStream extends ByteArrayOutputStream {
  public SliceStream(int expectedBytes) {
    super(expectedBytes);
  }

  public Slice slice() {
    return new Slice(buf, 0, count);
  }
}

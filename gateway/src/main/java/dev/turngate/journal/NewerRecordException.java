package dev.turngate.journal;

import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * A record is of a kind that only a newer node knows. Its reader stays at the record, since
 * skipping it would lose data.
 */
public final class NewerRecordException extends UncheckedIOException {
  private NewerRecordException() {
    super(new IOException("a journal has a record from a newer Turngate; upgrade this node"));
  }

  /** Returns the constant that is stored as this number. */
  public static <E> E choose(E[] constants, long number) {
    if (number < 0 || number >= constants.length) {
      throw new NewerRecordException();
    }
    return constants[(int) number];
  }
}

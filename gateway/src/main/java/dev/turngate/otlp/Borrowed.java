package dev.turngate.otlp;

/**
 * A value whose bytes lie in memory that its lender will use again. The method that returns it says
 * until when it is valid. Only the thread that it was lent to may read it, and whoever needs it
 * longer must copy it.
 */
public final class Borrowed<T> {
  private final T value;

  public Borrowed(T value) {
    this.value = value;
  }

  /** Returns the value without a copy. Neither it nor any slice of it may be kept. */
  public T view() {
    return value;
  }
}

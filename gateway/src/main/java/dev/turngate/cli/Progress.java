package dev.turngate.cli;

import dev.turngate.otlp.Text;
import java.util.function.Supplier;

/** One line on standard error that is rewritten as work goes on, if a person is watching. */
final class Progress implements AutoCloseable {
  private static final long EVERY_NANOS = 200_000_000;

  static {
    // In some JDKs the default console is there even when output is redirected.
    System.setProperty("jdk.console", "java.base");
  }

  @SuppressWarnings("SystemConsoleNull")
  private final boolean watched = System.console() != null && !"dumb".equals(System.getenv("TERM"));

  private long shownNanos = System.nanoTime();

  void show(Supplier<String> line) {
    if (watched && System.nanoTime() - shownNanos >= EVERY_NANOS) {
      shownNanos = System.nanoTime();
      System.err.print("\r" + Text.printable(line.get()) + "\033[K");
    }
  }

  @Override
  public void close() {
    if (watched) {
      System.err.print("\r\033[K");
    }
  }
}

package dev.turngate.dialect;

import com.google.common.collect.Iterables;
import dev.turngate.otlp.Attributes;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells exceptions that stop or steer a run on purpose from failures. It reads a span last. */
final class Interruptions implements Dialect {
  /** A user's stop, and a pause for approval. */
  private static final String STOPS =
      "CancelledError|CancellationException|JobCancellationException|KeyboardInterrupt|AbortError|APIUserAbortError"
          + "|ResponseAborted|GraphInterrupt|NodeInterrupt|ToolInterruptError|ApprovalRequired|CallDeferred";

  /** A stream that was left early, and a handoff. */
  private static final String STEERS = "GeneratorExit|ParentCommand";

  /** An exception's name, alone or before its arguments or message. */
  private static final Pattern NAME =
      Pattern.compile("(?:\\w{1,40}\\.){0,8}(?:(" + STOPS + ")|" + STEERS + ")(?:$|[(:\\s])");

  /** Some instrumentations keep only the message. */
  private static final Pattern ABORTED =
      Pattern.compile(
          "(?:Th(?:is|e) operation was aborted|The user aborted a request|Request was aborted)\\.?$");

  private static final Pattern PAUSED = Pattern.compile("[(\\[]Interrupt\\(value=");
  private static final Pattern HANDED_OFF = Pattern.compile("Command\\(graph=");

  @Override
  public void read(Reading span) {
    if (!span.hasFailed()) {
      return;
    }
    List<Attributes> thrown =
        span.span().events().stream()
            .filter(event -> event.has(OpenTelemetry.EXCEPTION_TYPE))
            .toList();
    Stream.of(
            span.text(OpenTelemetry.ERROR_TYPE),
            thrown.isEmpty() ? null : Iterables.getLast(thrown).text(OpenTelemetry.EXCEPTION_TYPE),
            span.get(Fact.ERROR))
        .filter(Objects::nonNull)
        .forEach(said -> excuse(span, said));
  }

  private static void excuse(Reading span, String said) {
    Matcher name = NAME.matcher(said);
    boolean named = name.lookingAt();
    String stop =
        named
            ? name.group(1)
            : ABORTED.matcher(said).lookingAt()
                ? "AbortError"
                : PAUSED.matcher(said).lookingAt() ? "GraphInterrupt" : null;
    if (named || stop != null || HANDED_OFF.matcher(said).lookingAt()) {
      span.excuse();
      span.set(Fact.CANCELLED_BY, stop);
    }
  }
}

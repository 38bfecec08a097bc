package dev.turngate.dialect;

import dev.turngate.otlp.Attributes;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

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
      Pattern.compile("(?:\\w{1,40}+\\.){0,8}(?:(" + STOPS + ")|" + STEERS + ")(?:$|[(:\\n])");

  /** A type of this form says what was thrown, whatever the message mentions. */
  private static final Pattern SPECIFIC_TYPE =
      Pattern.compile("[a-zA-Z](?<!DOM|Base)(Error|Exception)$");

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
    String thrown = null;
    for (Attributes event : span.span().events()) {
      thrown =
          event.has(OpenTelemetry.EXCEPTION_TYPE)
              ? event.text(OpenTelemetry.EXCEPTION_TYPE)
              : thrown;
    }
    String message = span.get(Fact.ERROR);
    boolean isSpecific = false;
    for (String type : Arrays.asList(span.text(OpenTelemetry.ERROR_TYPE), thrown)) {
      if (type != null) {
        excuse(span, type);
        isSpecific |= SPECIFIC_TYPE.matcher(type).find();
      }
    }
    if (message != null && !isSpecific) {
      excuse(span, message);
    }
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

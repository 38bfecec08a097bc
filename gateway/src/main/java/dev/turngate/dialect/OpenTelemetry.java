package dev.turngate.dialect;

import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What any span can say, whoever wrote it: its session and user, and that it failed. */
final class OpenTelemetry implements Dialect {
  /** People set the first; SDKs set the second, and make one up if they are given none. */
  static final Key[] SESSION = Key.all("", "session.id", "gen_ai.conversation.id");

  static final Key[] USER = Key.all("", Metadata.USER, "enduser.id");

  /** People and some instrumentations name the user so. LiteLLM's proxy writes the last. */
  private static final Key[] OTHER_USER =
      Key.all(
          "",
          "user_id",
          "userId",
          "enduser.pseudo.id",
          "gen_ai.user.id",
          "gen_ai.request.user",
          "llm.user",
          "metadata.user_api_key_end_user_id");

  static final Key ERROR_TYPE = Key.of("error.type");
  static final Key EXCEPTION_TYPE = Key.of("exception.type");
  private static final Key EXCEPTION_MESSAGE = Key.of("exception.message");

  @Override
  public void read(Reading span) {
    for (Key key : SESSION) {
      String id = span.text(key);
      // Microsoft Agent Framework puts the last response's id here, which changes with every call.
      span.session(id == null || id.startsWith("resp_") ? null : id);
    }
    for (Key key : USER) {
      span.user(span.text(key));
    }
    for (Key key : OTHER_USER) {
      String id = span.text(key);
      span.set(Fact.USER_ID, "None".equals(id) ? null : id);
    }
    if (span.span().hasErrorStatus() || span.text(ERROR_TYPE) != null) {
      span.fail(span.span().statusMessage());
      span.set(Fact.ERROR, exception(span));
      span.read(Fact.ERROR, ERROR_TYPE);
    }
  }

  /** What the span's last exception event says, if it has one. */
  static @Nullable String exception(Reading span) {
    String last = null;
    for (Attributes event : span.span().events()) {
      String message = event.text(EXCEPTION_MESSAGE);
      String said = message == null ? event.text(EXCEPTION_TYPE) : message;
      last = said == null ? last : said;
    }
    return last;
  }

  /** An error often quotes what caused it. */
  @Override
  public List<Place> content() {
    return List.of(Place.copyEvent("exception"), Place.copy("error.message"));
  }
}

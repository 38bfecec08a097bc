package dev.turngate.dialect;

import dev.turngate.otlp.Attributes;
import dev.turngate.otlp.Key;
import dev.turngate.otlp.SpanView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Applies the user's {@link Conventions}: types before the dialects have their say, the rest after.
 */
final class UserRules {
  private static final Key ADDRESS = Key.of("server.address");
  private static final Key PORT = Key.of("server.port");

  private static final Key RELEASE = Key.of(Metadata.RELEASE);
  private static final Key ENVIRONMENT = Key.of(Metadata.ENVIRONMENT);
  private static final Key ENVIRONMENT_NAME = Key.of(Metadata.ENVIRONMENT_NAME);

  private record Typing(Conventions.TypeRule rule, @Nullable Key attribute) {}

  private final Conventions conventions;
  private final List<Typing> typings;
  private final List<Key> sessionKeys;
  private final List<Key> metadataKeys;
  private final List<Key> metadataPrefixes;
  private final int defaultSessionRank;
  private final boolean defaultMetadata;
  private final boolean keepsUser;

  UserRules(Conventions conventions) {
    this.conventions = conventions;
    typings =
        conventions.types().stream()
            .map(
                rule ->
                    new Typing(rule, rule.attribute() == null ? null : Key.of(rule.attribute())))
            .toList();
    sessionKeys = conventions.sessionKeys().stream().map(Key::of).toList();
    defaultSessionRank = conventions.sessionKeys().indexOf(Conventions.DEFAULT);
    List<String> metadata = conventions.metadataKeys();
    defaultMetadata = metadata.contains(Conventions.DEFAULT);
    keepsUser = defaultMetadata || metadata.contains(Metadata.USER);
    metadataKeys =
        metadata.stream()
            .filter(key -> !key.endsWith("*") && !key.equals(Conventions.DEFAULT))
            .map(Key::of)
            .toList();
    metadataPrefixes =
        metadata.stream()
            .filter(key -> key.endsWith("*"))
            .map(key -> Key.of(key.substring(0, key.length() - 1)))
            .toList();
  }

  Reading begin(SpanView view) {
    var span = new Reading(view, defaultSessionRank, defaultMetadata);
    SpanType type = type(span);
    span.type(type);
    for (Key key : metadataKeys) {
      span.keep(key.toString(), span.text(key));
      span.keep(key.toString(), resource(span).text(key));
    }
    for (Key prefix : metadataPrefixes) {
      span.attributes().forEachUnder(prefix, span::keep);
      resource(span).forEachUnder(prefix, span::keep);
    }
    return span;
  }

  private @Nullable SpanType type(Reading span) {
    for (Typing typing : typings) {
      Conventions.TypeRule rule = typing.rule();
      if ((rule.name() == null || rule.name().matches(span.name()))
          && (typing.attribute() == null || has(span, typing.attribute(), rule.value()))) {
        return rule.type();
      }
    }
    return null;
  }

  private static boolean has(Reading span, Key attribute, @Nullable Glob value) {
    return value == null ? span.attributes().has(attribute) : value.matches(span.text(attribute));
  }

  void finish(Reading span) {
    for (int rank = 0; rank < sessionKeys.size(); rank++) {
      if (rank != defaultSessionRank) {
        span.session(span.text(sessionKeys.get(rank)), rank);
        span.session(resource(span).text(sessionKeys.get(rank)), rank);
      }
    }
    // A process may serve many conversations, so any session that a span names comes first.
    for (int i = 0; i < OpenTelemetry.SESSION.length && defaultSessionRank >= 0; i++) {
      span.session(resource(span).text(OpenTelemetry.SESSION[i]), sessionKeys.size());
    }
    if (span.isStep() || span.span().parentId() == 0) {
      readResource(span);
    }
    if (keepsUser) {
      span.keep(Metadata.USER, span.get(Fact.USER_ID));
    }
    if (span.isStep() && type(span) != null) {
      span.nameAfterSpan();
    }

    if (span.is(SpanType.TOOL)) {
      for (Conventions.ServerRule rule : conventions.servers()) {
        if ((rule.tool() == null || rule.tool().matches(span.get(Fact.TOOL_NAME)))
            && (rule.address() == null || isAt(span, rule.address()))) {
          span.set(Fact.MCP_SERVER, rule.label());
        }
      }
    }
  }

  /** What a span says itself comes before what its process says. */
  private static void readResource(Reading span) {
    Attributes resource = resource(span);
    for (Key key : OpenTelemetry.USER) {
      span.set(Fact.USER_ID, resource.text(key));
    }
    span.metadata(Metadata.RELEASE, resource.text(RELEASE));
    span.metadata(Metadata.RELEASE, resource.text(Langfuse.RELEASE));
    String environment = resource.text(ENVIRONMENT_NAME);
    span.metadata(Metadata.ENVIRONMENT_NAME, environment);
    span.metadata(
        Metadata.ENVIRONMENT, environment == null ? resource.text(ENVIRONMENT) : environment);
    span.metadata(Metadata.ENVIRONMENT, resource.text(Langfuse.ENVIRONMENT));
  }

  private static Attributes resource(Reading span) {
    return span.span().item().envelope().ofResource();
  }

  private static boolean isAt(Reading span, Glob address) {
    String host = span.text(ADDRESS);
    return host != null && (address.matches(host) || address.matches(host + ":" + span.text(PORT)));
  }
}

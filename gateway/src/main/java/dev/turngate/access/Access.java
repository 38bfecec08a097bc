package dev.turngate.access;

import dev.turngate.http.Headers;
import dev.turngate.http.Refusal;
import dev.turngate.otlp.Slice;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides each request. Any thread may call it, and every no is a {@link Refusal}. */
public final class Access {
  /** Keys are found by their digest, so the time that a lookup takes says nothing of them. */
  private record Rules(AccessSettings settings, Map<Slice, Grant> grants, boolean wantsKey) {}

  private final boolean exposed;
  private volatile Rules rules;

  /** An {@code exposed} gateway listens beyond loopback. */
  public Access(AccessSettings settings, List<ApiKey> moreKeys, boolean exposed) {
    this.exposed = exposed;
    rules = rules(settings, moreKeys, exposed);
  }

  /** Having no keys left does not open a gateway that wanted one. */
  public synchronized void update(AccessSettings settings, List<ApiKey> moreKeys) {
    rules = rules(settings, moreKeys, exposed || rules.wantsKey());
  }

  private static Rules rules(AccessSettings settings, List<ApiKey> moreKeys, boolean wantsKey) {
    Map<Slice, Grant> grants = new HashMap<>();
    moreKeys.forEach(key -> grants.put(digest(key.secret()), key.grant()));
    settings.keys().forEach(key -> grants.put(digest(key.secret()), key.grant()));
    return new Rules(settings, grants, !settings.open() && (wantsKey || !grants.isEmpty()));
  }

  public boolean wantsKey() {
    return rules.wantsKey();
  }

  /** Refuses a caller who may not do this. */
  public Grant require(Headers request, Scope scope) {
    Rules now = rules;
    Sites.checkOrigin(request, now.settings());
    // On an open network, senders and scrapers use whatever name it has there.
    boolean anyHost =
        now.settings().open()
            && (scope == Scope.METRICS
                || (scope == Scope.INGEST && request.header("origin").isEmpty()));
    if (!now.wantsKey() && !anyHost) {
      Sites.checkHost(request, now.settings());
    }
    Grant grant = identify(request, now);
    if (grant == null) {
      throw new Refusal(
          Refusal.Reason.UNAUTHENTICATED,
          Credentials.of(request).isEmpty()
              ? "a key is needed, as Authorization: Bearer KEY or x-api-key: KEY"
              : "the key is not known");
    }
    if (!grant.allows(scope)) {
      throw new Refusal(Refusal.Reason.FORBIDDEN, "the key lacks the scope " + scope);
    }
    return grant;
  }

  /** The same, and returns the project that the request is for. */
  public String project(Headers request, Scope scope) {
    Grant grant = require(request, scope);
    // OpenAI's SDKs send the user's real project. It means something only where there is a choice.
    String named = scope == Scope.INGEST || !wantsKey() ? "" : request.header("openai-project");
    if (!named.isEmpty() && !grant.projects().contains(named)) {
      throw new Refusal(
          Refusal.Reason.FORBIDDEN, "the key is not for the project in OpenAI-Project");
    }
    String project = named.isEmpty() ? grant.projects().get(0) : named;
    if (scope == Scope.TRACES_READ && !exportsTraces(project)) {
      throw new Refusal(Refusal.Reason.FORBIDDEN, "trace export is switched off for this project");
    }
    return project;
  }

  public boolean exportsTraces(String project) {
    return !rules.settings().exportOff().contains(project);
  }

  /** What the request's key grants, without a check of anything else. Null if it has none. */
  public @Nullable Grant identify(Headers request) {
    return identify(request, rules);
  }

  private static @Nullable Grant identify(Headers request, Rules rules) {
    return rules.wantsKey()
        ? Credentials.of(request).stream()
            .map(key -> rules.grants().get(digest(key)))
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null)
        : Grant.OPEN;
  }

  private static Slice digest(String secret) {
    return Slice.of(secret).sha256();
  }
}

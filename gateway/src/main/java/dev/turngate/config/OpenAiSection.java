package dev.turngate.config;

import dev.turngate.access.Grant;
import dev.turngate.follow.FollowSettings;
import dev.turngate.settings.Proxies;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Reads {@code receivers.openai}. */
final class OpenAiSection {
  private OpenAiSection() {}

  static @Nullable FollowSettings read(Setting section) {
    if (!section.isListed()) {
      return null;
    }
    section.allowQuietly(
        "api_key", "base_url", "interval", "agent_ids", "usage_wait", "project", "proxy_url");
    String key = section.get("api_key").text().strip();
    if (!key.matches("\\p{Graph}+")) {
      throw section.get("api_key").error("is empty, or has a character that no key has");
    }
    URI url =
        section.get("base_url").hasValue()
            ? Values.url(section.get("base_url"))
            : URI.create("https://api.openai.com/v1");
    Setting project = section.get("project");
    return new FollowSettings(
        url.toString().replaceFirst("/*$", "") + (url.getPath().matches("/*") ? "/v1" : ""),
        key,
        Values.texts(section.get("agent_ids"), ".+", "an agent's id"),
        project.hasValue()
            ? project.as(
                text -> Grant.PROJECT_NAME.matcher(text).matches() ? text : null,
                "a project of this gateway")
            : Grant.DEFAULT_PROJECT,
        Values.positiveDuration(section.get("interval"), Duration.ofSeconds(30)),
        Values.duration(section.get("usage_wait"), Duration.ofMinutes(2)),
        Proxies.choose(section.get("proxy_url"), url));
  }
}

package dev.turngate.config;

import dev.turngate.access.AccessSettings;
import dev.turngate.access.ApiKey;
import dev.turngate.access.Grant;
import dev.turngate.access.Scope;
import dev.turngate.settings.Setting;
import dev.turngate.settings.Values;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads {@code auth}. No error here quotes a key. */
final class AuthSection {
  private AuthSection() {}

  static AccessSettings read(Setting section) {
    section.allow("keys", "open", "allowed_hosts", "cors_origins", "projects");
    List<ApiKey> keys = keys(section.get("keys"));
    boolean open = Values.flag(section.get("open"), false);
    if (open && !keys.isEmpty()) {
      throw section.get("open").error("lets anyone in, so it cannot stand beside keys");
    }
    if (section.get("keys").isListed() && keys.isEmpty()) {
      throw section.get("keys").error("lists no key; leave it out to have none");
    }
    return new AccessSettings(
        keys,
        open,
        Set.copyOf(
            lowerCase(
                Values.texts(
                    section.get("allowed_hosts"),
                    "[\\w.-]+",
                    "a host name without a port, such as traces.example.com"))),
        lowerCase(
            Values.texts(
                section.get("cors_origins"),
                "https?://[^/*\\s]+",
                "an origin without a path, such as https://app.example.com")),
        exportOff(section.get("projects")),
        rateLimits(section.get("projects")));
  }

  private static List<String> lowerCase(List<String> names) {
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
  }

  static List<ApiKey> keys(Setting list) {
    Map<String, ApiKey> keys = new LinkedHashMap<>();
    for (Setting item : list.items()) {
      String secret = item.allowQuietly("key", "project", "scopes").get("key").text().strip();
      if (!secret.matches("[!-~]+")) {
        throw item.get("key").error("expected letters, digits or ASCII signs, without spaces");
      }
      if (keys.put(secret, new ApiKey(secret, grant(item))) != null) {
        throw item.get("key").error("is the same as an earlier key");
      }
    }
    return List.copyOf(keys.values());
  }

  private static Grant grant(Setting key) {
    Setting project = key.get("project");
    List<Setting> projects = project.isList() ? project.items() : List.of(project);
    try {
      return new Grant(
          project.hasValue()
              ? projects.stream().map(each -> each.text().strip()).toList()
              : List.of(Grant.DEFAULT_PROJECT),
          key.get("scopes").items().stream()
              .map(scope -> scope.as(Scope::ofLabel, "one of " + List.of(Scope.values())))
              .collect(Collectors.toSet()));
    } catch (IllegalArgumentException e) {
      throw key.error(String.valueOf(e.getMessage()));
    }
  }

  private static Set<String> exportOff(Setting projects) {
    Set<String> off = new HashSet<>();
    projects
        .entries()
        .forEach(
            (name, project) -> {
              if (!Values.flag(
                  project.allow("trace_export", "rate_limit").get("trace_export"), true)) {
                off.add(name);
              }
            });
    return off;
  }

  private static Map<String, Integer> rateLimits(Setting projects) {
    Map<String, Integer> rates = new HashMap<>();
    projects
        .entries()
        .forEach(
            (name, project) -> {
              Setting limit = project.get("rate_limit");
              if (limit.isListed()) {
                Setting rate =
                    limit.isMap() ? limit.allow("spans_per_second").get("spans_per_second") : limit;
                if (!limit.isMap() || !rate.hasValue()) {
                  throw limit.error("expected a rate, as in {spans_per_second: 1000}");
                }
                rates.put(name, Values.integer(rate, 0, 1, 100_000_000));
              }
            });
    return rates;
  }
}

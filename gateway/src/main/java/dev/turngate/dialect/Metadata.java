package dev.turngate.dialect;

import com.google.common.collect.Iterables;
import dev.turngate.otlp.Text;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Gathers the metadata of a span or a turn, within the limits of the session API. */
public final class Metadata {
  public static final String USER = "user.id";
  public static final String RELEASE = "service.version";
  public static final String ENVIRONMENT = "deployment.environment";
  public static final String ENVIRONMENT_NAME = "deployment.environment.name";

  /** The gateway fills these keys itself, and they do not count towards the limit. */
  public static final Set<String> STANDARD = Set.of(USER, RELEASE, ENVIRONMENT, ENVIRONMENT_NAME);

  /** The names under which SDKs and their users keep the user in a trace's metadata. */
  public static final List<String> USER_KEYS =
      List.of(
          USER,
          "enduser.id",
          "user_id",
          "userId",
          "userID",
          "userid",
          "langfuse_user_id",
          "langfuseUserId",
          "mlflow.trace.user");

  private static final int MAX_KEY_CHARS = 64;
  private static final int MAX_VALUE_CHARS = 512;

  /** Frameworks keep notes of their own among the user's. */
  private static final List<String> INTERNAL =
      List.of("ls_", "lc_", "langgraph_", "checkpoint_", "LANGSMITH_", "LANGCHAIN_", "__");

  private Map<String, String> pairs = Map.of();
  private int counted;

  static boolean isInternal(String key) {
    return Iterables.any(INTERNAL, key::startsWith);
  }

  /** The first value for a key counts. */
  public void put(String key, @Nullable String value) {
    if (value == null || key.isEmpty() || key.length() > MAX_KEY_CHARS) {
      return;
    }
    boolean isStandard = STANDARD.contains(key);
    if ((isStandard || counted < Facts.MAX_METADATA) && !pairs.containsKey(key)) {
      pairs = pairs.isEmpty() ? new TreeMap<>() : pairs;
      pairs.put(Text.clean(key), Text.clean(Text.head(value, MAX_VALUE_CHARS)));
      counted += isStandard ? 0 : 1;
    }
  }

  public Map<String, String> pairs() {
    return pairs;
  }
}

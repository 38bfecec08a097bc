package dev.turngate.normalize;

import com.google.common.collect.ImmutableMap;
import java.util.Map;

/** The providers that an exporter can name. */
public final class Providers {
  /**
   * Serves an exporter that names none. It leaves alone the content that Phoenix, Langfuse and
   * MLflow all read.
   */
  public static final Provider ANY =
      new Provider(Phoenix.MESSAGES, Phoenix.VALUES) {
        @Override
        public boolean readsZstd() {
          return true;
        }
      };

  /** A new provider needs a class and a line here. */
  public static final Map<String, Provider> BY_NAME =
      ImmutableMap.of(
          "langfuse",
          new Langfuse(),
          "phoenix",
          new Phoenix(),
          "langsmith",
          new LangSmith(),
          "mlflow",
          new Mlflow(),
          "datadog",
          new Datadog(),
          "honeycomb",
          new Honeycomb());

  private Providers() {}
}

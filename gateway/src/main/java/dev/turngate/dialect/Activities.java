package dev.turngate.dialect;

import dev.turngate.otlp.Key;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Names what a span without a type does, in whichever convention the span says so. */
final class Activities implements Dialect {
  private static final Key[] KINDS =
      Key.all(
          "",
          "gen_ai.operation.name",
          "openinference.span.kind",
          "langfuse.observation.type",
          "langsmith.span.kind",
          "mlflow.spanType",
          "llm.request.type",
          "genkit:metadata:subtype",
          "langwatch.span.type",
          "ai.operationId");
  private static final Key EVALUATION = Key.of("gen_ai.evaluation.name");
  private static final Key MODEL = Key.of("embedding.model_name");

  @Override
  public void read(Reading span) {
    for (int i = 0; i < KINDS.length && !span.isStep(); i++) {
      String kind = Json.unquoted(span.text(KINDS[i]));
      span.set(Fact.ACTIVITY, kind == null ? null : activity(kind.toLowerCase(Locale.ROOT)));
    }
    if (!span.isStep() && span.attributes().has(EVALUATION)) {
      span.set(Fact.ACTIVITY, Fact.EVALUATION);
    }
    if (Fact.EMBEDDING.equals(span.get(Fact.ACTIVITY))) {
      span.read(Fact.MODEL, GenAi.REQUEST_MODEL, MODEL);
    }
  }

  private static @Nullable String activity(String kind) {
    return switch (kind) {
      case "retrieval", "retriever", "retrieve", "vector_db_retrieve", "rag" -> Fact.RETRIEVAL;
      case "embedding", "embeddings", "aembedding", "embedder", "ai.embed", "ai.embedmany" ->
          Fact.EMBEDDING;
      case "invoke_workflow" -> Fact.WORKFLOW;
      case "evaluator", "evaluation", "evaluate" -> Fact.EVALUATION;
      default -> null;
    };
  }
}

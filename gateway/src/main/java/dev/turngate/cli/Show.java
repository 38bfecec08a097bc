package dev.turngate.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turngate.content.Trees;
import dev.turngate.http.Outbound;
import dev.turngate.otlp.Text;
import dev.turngate.store.QuestionAndAnswer;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "show",
    description =
        "Print a session's turns as trees of agents, generations and tools. An agent's tokens are its own.")
final class Show implements Callable<Integer> {
  private static final int MAX_INDENT = 20;

  @Mixin Remote gateway = new Remote();
  @Mixin Output output = new Output();

  @Parameters(paramLabel = "SESSION", description = "Its id.")
  String id = "";

  /** Steps that are shown as one. */
  private record Branch(List<JsonNode> steps, String lead, boolean last) {}

  private int turns;

  @Override
  public Integer call() throws IOException, InterruptedException {
    JsonNode session = gateway.get(Remote.session(id));
    ObjectNode all = Trees.JSON.createObjectNode().set("session", session);
    ArrayNode outlines = all.putArray("turns");
    if (!output.json) {
      JsonNode figures = session.path("turngate");
      Output.line(
          String.join(
              "  ",
              id,
              session.path("status").asText(),
              session.at("/agent/model").asText(),
              Output.plural(figures.path("turns").asLong(), "turn"),
              Output.plural(figures.path("tools").asLong(), "tool call"),
              spent(figures)));
    }
    String turnsPath = Remote.session(id) + "/turns";
    var paths = new ArrayList<String>();
    gateway.forEach(
        turnsPath + "?",
        turn -> paths.add(turnsPath + "/" + Outbound.escape(turn.path("id").asText()) + "/spans"));
    gateway.getEach(paths, output.json ? outlines::add : this::print);
    output.asJson(all);
    return 0;
  }

  static String spent(JsonNode figures) {
    return Output.count(figures.at("/usage/total_tokens"))
        + " tokens"
        + (figures.hasNonNull("cost") ? "  cost " + Output.cost(figures) : "");
  }

  private void print(JsonNode outline) {
    JsonNode figures = outline.at("/turn/turngate");
    Output.line("");
    Output.line(
        String.join(
                "  ",
                "Turn " + ++turns,
                figures.path("outcome").asText(),
                Output.duration(figures.path("duration_ms").asDouble()),
                spent(figures),
                figures.path("question").asText(""))
            .strip());
    for (JsonNode score : figures.path("scores")) {
      Output.line(
          String.join(
                  "  ",
                  "Score " + score.path("name").asText(),
                  score.path("label").asText(score.path("value").asText()),
                  QuestionAndAnswer.preview(score.path("comment").asText()))
              .strip());
    }
    Map<String, Map<String, List<JsonNode>>> byAgent = new HashMap<>();
    outline
        .path("data")
        .valueStream()
        .filter(step -> !step.path("type").asText().equals("other"))
        .sorted(Comparator.comparingDouble(step -> step.path("offset_ms").asDouble()))
        .forEach(
            step ->
                byAgent
                    .computeIfAbsent(
                        step.path("agent_span_id").asText(), first -> new LinkedHashMap<>())
                    .computeIfAbsent(foldedWith(step), first -> new ArrayList<>())
                    .add(step));
    var rows = new ArrayList<List<String>>();
    var pending = new ArrayDeque<Branch>();
    push(byAgent.get(""), "", pending);
    while (!pending.isEmpty()) {
      Branch branch = pending.pop();
      rows.add(row(branch));
      String lead =
          branch.lead().length() >= 3 * MAX_INDENT
              ? branch.lead()
              : branch.lead() + (branch.last() ? "   " : "|  ");
      push(byAgent.get(branch.steps().get(0).path("span_id").asText()), lead, pending);
    }
    if (!rows.isEmpty()) {
      Output.table(rows);
    }
  }

  private static String foldedWith(JsonNode step) {
    return switch (step.path("type").asText()) {
      case "generation" -> "generation";
      case "tool" ->
          "tool " + step.path("server_label").asText() + " " + step.path("tool_name").asText();
      default -> step.path("span_id").asText();
    };
  }

  private static void push(
      @Nullable Map<String, List<JsonNode>> children, String lead, Deque<Branch> pending) {
    List<List<JsonNode>> groups = children == null ? List.of() : List.copyOf(children.values());
    for (int i = groups.size() - 1; i >= 0; i--) {
      pending.push(new Branch(groups.get(i), lead, i == groups.size() - 1));
    }
  }

  private static List<String> row(Branch branch) {
    List<JsonNode> steps = branch.steps();
    JsonNode first = steps.get(0);
    String name =
        switch (first.path("type").asText()) {
          case "agent" -> first.path("agent_name").asText(first.path("agent_id").asText());
          case "generation" -> Output.plural(steps.size(), "generation");
          default ->
              (steps.size() > 1 ? steps.size() + " x " : "")
                  + first.path("tool_name").asText("tool")
                  + (first.has("server_label")
                      ? " (" + first.get("server_label").asText() + ")"
                      : "");
        };
    List<Long> tokens =
        steps.stream()
            .map(step -> step.at("/usage/total_tokens"))
            .filter(JsonNode::isNumber)
            .map(JsonNode::asLong)
            .toList();
    List<JsonNode> failed =
        steps.stream().filter(step -> step.path("outcome").asText().equals("failed")).toList();
    String notes =
        (steps.stream().anyMatch(step -> step.has("repeats")) ? "loop  " : "")
            + (failed.isEmpty()
                ? ""
                : (steps.size() > 1 ? failed.size() + " " : "")
                    + "failed "
                    + Text.head(failed.get(0).path("error").asText(), 80));
    return List.of(
        branch.lead() + (branch.last() ? "`- " : "|- ") + name,
        Output.duration(
            steps.stream().mapToDouble(step -> step.path("duration_ms").asDouble()).sum()),
        tokens.isEmpty()
            ? ""
            : Output.plural(tokens.stream().mapToLong(each -> each).sum(), "token"),
        first.has("agent_type") && first.has("cost") ? "cost " + Output.cost(first) : "",
        notes);
  }
}

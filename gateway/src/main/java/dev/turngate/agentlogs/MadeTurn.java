package dev.turngate.agentlogs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import dev.turngate.dialect.MadeFromLogs;
import dev.turngate.otlp.Slice;
import dev.turngate.otlp.TraceId;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Adds the spans that one log record stands for to a turn. Every id follows from the logs, so a
 * sender's retry makes the same spans.
 */
final class MadeTurn {
  private static final HashFunction HASH = Hashing.murmur3_128();

  private final AgentLog log;
  private final String sessionId;
  private final TraceId trace;
  private final List<MadeSpan> made;

  /** This is empty for the root agent. */
  private String agentId = "";

  MadeTurn(AgentLog log, String sessionId, String turnName, List<MadeSpan> made) {
    this.log = log;
    this.sessionId = sessionId;
    this.made = made;
    trace = TraceId.of(Slice.of(HASH.hashString(sessionId + " " + turnName, UTF_8).asBytes()));
  }

  /** Puts the next spans below a subagent, unless its id is null. */
  MadeTurn within(@Nullable String subagentId) {
    agentId = Objects.requireNonNullElse(subagentId, "");
    return this;
  }

  /** Adds the agent that the spans are below. Its end is not known, so it lasts no time. */
  MadeSpan agent(String name) {
    return add(
            idOf(agentId),
            agentId.isEmpty() ? 0 : idOf(""),
            "invoke_agent",
            "gen_ai.agent.name",
            name)
        .during(log.startNanos(), log.startNanos());
  }

  MadeSpan call(@Nullable String model, String provider, long startNanos) {
    return add(idOfLog(""), idOf(agentId), "chat", "gen_ai.request.model", model)
        .with("gen_ai.provider.name", provider)
        .during(startNanos, log.nanos());
  }

  MadeSpan tool(@Nullable String name, @Nullable String server, @Nullable String arguments) {
    return add(idOfLog(""), idOf(agentId), "execute_tool", "gen_ai.tool.name", name)
        .with("mcp.server.name", server)
        .with("gen_ai.tool.call.arguments", arguments)
        .during(log.startNanos(), log.nanos());
  }

  void answer(@Nullable String text) {
    add(idOfLog(MadeFromLogs.ANSWER), idOf(agentId), MadeFromLogs.ANSWER)
        .during(log.nanos(), log.nanos())
        .answered(text);
  }

  private MadeSpan add(
      long id, long parent, String operation, String subjectKey, @Nullable String subject) {
    return add(id, parent, subject == null ? operation : operation + " " + subject)
        .with("gen_ai.operation.name", operation)
        .with(subjectKey, subject);
  }

  private MadeSpan add(long id, long parent, String name) {
    var span =
        new MadeSpan(log.item().envelope().withScope(MadeFromLogs.SCOPE), trace, id, parent, name);
    made.add(span);
    return span.with("gen_ai.conversation.id", sessionId).with("user.id", log.text("user.id"));
  }

  private long idOf(String agent) {
    return HASH.hashString(trace.hex() + agent, UTF_8).asLong() | 1;
  }

  private long idOfLog(String purpose) {
    return HASH.newHasher()
            .putBytes(log.item().bytes().buffer())
            .putString(purpose, UTF_8)
            .hash()
            .asLong()
        | 1;
  }
}

package dev.turngate.agentlogs;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.turngate.otlp.Item;
import java.util.List;

/** Makes spans from the logs of Claude Code, Codex and Gemini CLI. Any thread may use it. */
public final class LogsToSpans {
  private static final int MAX_CONVERSATIONS =
      (int) Math.min(100_000, Runtime.getRuntime().maxMemory() >> 16);

  private record Name(String project, String sessionId) {}

  private final Cache<Name, Conversation> conversations =
      Caffeine.newBuilder().maximumSize(MAX_CONVERSATIONS).executor(Runnable::run).build();

  /**
   * Adds the spans that a log record stands for, and returns whether it has any. Most have none.
   */
  public boolean read(String project, Item record, List<MadeSpan> made) {
    String scope = record.envelope().scopeName();
    boolean claude = scope.startsWith("com.anthropic.claude_code");
    boolean codex = scope.startsWith("codex");
    if (!claude && !codex && !scope.equals("gemini-cli")) {
      return false;
    }
    AgentLog log = AgentLog.of(record);
    String sessionId = log.text(codex ? "conversation.id" : "session.id");
    if (sessionId == null || sessionId.length() > Conversation.MAX_ID_CHARS) {
      return false;
    }
    Conversation conversation =
        conversations.get(new Name(project, sessionId), name -> new Conversation(sessionId));
    int before = made.size();
    if (claude) {
      ClaudeCodeLogs.read(log, sessionId, conversation, made);
    } else if (!codex) {
      GeminiCliLogs.read(log, conversation, made);
    } else if (log.name().startsWith("codex.")) {
      CodexLogs.read(log, conversation, made);
    }
    return made.size() > before;
  }
}

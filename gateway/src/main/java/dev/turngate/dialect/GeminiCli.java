package dev.turngate.dialect;

/**
 * Gemini CLI's own spans. Each call is a trace of its own and lacks its thinking tokens, so turns
 * are made from the CLI's logs, and these spans only repeat them.
 */
final class GeminiCli implements Dialect {
  @Override
  public void read(Reading span) {
    if (span.span().scopeName().equals("gemini-cli")) {
      span.type(SpanType.OTHER);
      span.coverage(Coverage.REPEAT);
    }
  }
}

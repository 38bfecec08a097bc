# Keeps sessions here, and sends every turn to Langfuse.
# LANGFUSE_AUTH is: printf %s "$PUBLIC_KEY:$SECRET_KEY" | base64 | tr -d '\n'
exporters:
  sessions: {}
  otlp_http/langfuse:
    endpoint: ${env:LANGFUSE_HOST:-https://cloud.langfuse.com}/api/public/otel
    provider: langfuse
    headers:
      authorization: Basic ${env:LANGFUSE_AUTH}
      x-langfuse-ingestion-version: "4"  # Without it, traces show about ten minutes late.

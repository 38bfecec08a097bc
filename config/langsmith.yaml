# Keeps sessions here, and sends every turn to LangSmith.
exporters:
  sessions: {}
  otlp_http/langsmith:
    endpoint: https://api.smith.langchain.com/otel
    provider: langsmith
    headers:
      x-api-key: ${env:LANGSMITH_API_KEY}
      langsmith-project: ${env:LANGSMITH_PROJECT:-default}

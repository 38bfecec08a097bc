# Keeps sessions here, and sends every turn to Phoenix.
exporters:
  sessions: {}
  otlp_http/phoenix:
    endpoint: ${env:PHOENIX_URL:-http://127.0.0.1:6006}
    provider: phoenix
    headers:
      x-project-name: agents
      # authorization: Bearer ${env:PHOENIX_API_KEY:-}

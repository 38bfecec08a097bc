# In a Collector's place: processors, two kinds of OTLP out, an archive and an alert.
# docs/collector.md has the Collector's configuration that this replaces.
receivers:
  otlp:
    protocols:
      grpc: {endpoint: "${env:GRPC_ADDRESS:-127.0.0.1:4317}"}
      http: {endpoint: "${env:HTTP_ADDRESS:-127.0.0.1:4318}"}

processors:
  filter/health:
    drop: 'span.attributes["http.route"] == "/healthz"'
  resource:
    attributes:
      - {key: deployment.environment, value: prod, action: upsert}
  attributes:
    actions:
      - {key: user.email, action: hash}

exporters:
  sessions: {}
  otlp/tempo:
    endpoint: ${env:TEMPO_ADDRESS:-tempo:4317}
    tls: {insecure: true}
  otlphttp/vendor:
    endpoint: ${env:VENDOR_URL:-https://otlp.example.com}
    headers: {x-api-key: "${env:VENDOR_KEY}"}
  parquet:
    path: lake

routes:
  - to: [sessions, otlp/tempo, parquet]
  - {to: [otlphttp/vendor], content: drop}

alerts:
  - name: runaway
    when: turn.loops > 0 || turn.total_tokens > 1000000 || turn.silence > duration("5m")
    webhook: {url: "${env:WEBHOOK_URL:-https://hooks.example.com/agents}"}

# Keeps sessions, and also forwards enriched spans to an OTLP provider or a Collector.

exporters:
  sessions: {}
  otlp_http/vendor:
    endpoint: ${env:PROVIDER_URL:-https://otlp.example.com}  # /v1/traces is appended.
    headers:
      Authorization: Bearer ${env:PROVIDER_KEY}
    encoding: proto    # Or json.
    compression: gzip  # Or none; or zstd, which costs less CPU where the provider takes it.

routes:
  - to: [sessions, otlp_http/vendor]

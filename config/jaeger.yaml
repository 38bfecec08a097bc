# Keeps sessions here, and sends every turn to Jaeger.
# Jaeger also listens on 4317 and 4318, so on the same machine give it other ports.
exporters:
  sessions: {}
  otlp_http/jaeger:
    endpoint: ${env:JAEGER_URL:-http://127.0.0.1:14318}

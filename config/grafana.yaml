# Keeps sessions here, and sends every turn to Grafana Cloud.
# GRAFANA_AUTH is: printf %s "$INSTANCE_ID:$TOKEN" | base64 | tr -d '\n'
exporters:
  sessions: {}
  otlp_http/grafana:
    endpoint: https://otlp-gateway-${env:GRAFANA_REGION}.grafana.net/otlp
    headers:
      authorization: Basic ${env:GRAFANA_AUTH}

routes:
  - to: [sessions]
  - max_value_size: 2000B  # Tempo cuts attributes at 2 KB, with no mark and in the middle of JSON.
    to: [otlp_http/grafana]

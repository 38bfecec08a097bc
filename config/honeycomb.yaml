# Keeps sessions here, and sends every turn to Honeycomb.
exporters:
  sessions: {}
  otlp_http/honeycomb:
    endpoint: https://api.honeycomb.io
    provider: honeycomb
    headers:
      x-honeycomb-team: ${env:HONEYCOMB_API_KEY}

routes:
  - to: [sessions]
  - max_value_size: 60KB  # Honeycomb takes 1 MB for each span.
    to: [otlp_http/honeycomb]

data_dir: /var/lib/turngate

receivers:
  otlp:
    protocols:
      http: {endpoint: "0.0.0.0:4318"}
      grpc: {endpoint: "0.0.0.0:4317"}

auth:
  keys:
    - {key: "${env:INGEST_KEY}", scopes: [ingest]}
    - {key: "${env:READING_KEY}", scopes: [api.agents.read]}
    - {key: "${env:METRICS_KEY}", scopes: [metrics]}

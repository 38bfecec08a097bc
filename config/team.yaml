# A gateway that several teams share. Set the three variables, or leave `keys` out and use
# `turngate keygen`. docs/access.md describes every key.
receivers:
  otlp:
    protocols:
      http:
        endpoint: 0.0.0.0:4318
        # tls: {cert_file: server.crt, key_file: server.key}

# The dashboard and the API, here for a reverse proxy on this machine.
api:
  endpoint: 127.0.0.1:8080

auth:
  allowed_hosts: [traces.example.com]
  keys:
    - {key: "${env:SHOP_KEY}", project: shop, scopes: [ingest]}
    - {key: "${env:SUPPORT_KEY}", project: support, scopes: [ingest]}
    - {key: "${env:READING_KEY}", project: [shop, support], scopes: [api.agents.read, metrics]}
  projects:
    support: {trace_export: false}

exporters:
  sessions:
    retention: {max_age: 30d, max_size: 50GB}

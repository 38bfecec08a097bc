# One node of a cluster. Give every node this file. See docs/cluster.md.
journal:
  kafka:
    brokers: ["${env:KAFKA_BROKERS:-127.0.0.1:9092}"]
    partitions: 6
    # properties:
    #   security.protocol: SASL_SSL
    #   sasl.mechanism: SCRAM-SHA-512
    #   sasl.jaas.config: the login line, best from the environment

roles: [receive, assemble, export, api]

receivers:
  otlp:
    protocols:
      http: {endpoint: "0.0.0.0:4318"}
      grpc: {endpoint: "0.0.0.0:4317"}

auth:
  keys:
    - {key: "${env:INGEST_KEY}", scopes: [ingest]}
    - {key: "${env:READING_KEY}", scopes: [api.agents.read, metrics]}

exporters:
  sessions:
    url: jdbc:postgresql://${env:PGHOST:-127.0.0.1}/turngate
    user: turngate
    password: ${env:PGPASSWORD}

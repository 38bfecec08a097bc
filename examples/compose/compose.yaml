# Turngate, and a Prometheus that scrapes it. In this folder:
#   export INGEST_KEY=$(openssl rand -hex 24) READING_KEY=$(openssl rand -hex 24) METRICS_KEY=$(openssl rand -hex 24)
#   docker compose up
services:
  turngate:
    build: ../..
    ports: ["4317:4317", "4318:4318"]
    environment:
      INGEST_KEY: ${INGEST_KEY:?}
      READING_KEY: ${READING_KEY:?}
      METRICS_KEY: ${METRICS_KEY:?}
    volumes:
      - turngate:/var/lib/turngate
      - ./turngate.yaml:/etc/turngate/config.yaml:ro
    stop_grace_period: 20s
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    secrets: [metrics_key]
    volumes:
      - prometheus:/prometheus
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../../config/prometheus/alerts.yaml:/etc/prometheus/alerts.yaml:ro
    restart: unless-stopped

secrets:
  metrics_key:
    environment: METRICS_KEY

volumes:
  turngate:
  prometheus:

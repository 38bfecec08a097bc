global:
  scrape_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: turngate
    authorization:
      credentials_file: /run/secrets/metrics_key
    static_configs:
      - targets: ["turngate:4318"]

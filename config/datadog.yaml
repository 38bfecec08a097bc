# Keeps sessions here, and sends every turn to Datadog.
exporters:
  sessions: {}
  otlp_http/datadog:
    endpoint: https://otlp.${env:DD_SITE:-datadoghq.com}
    provider: datadog
    headers:
      dd-api-key: ${env:DD_API_KEY}
      dd-otlp-source: llmobs

# Keeps sessions here, and sends every turn to Datadog.
# Its OTLP intake is a preview. Datadog gives you the value for DD_OTLP_SOURCE.
exporters:
  sessions: {}
  otlp_http/datadog:
    endpoint: https://otlp.${env:DD_SITE:-datadoghq.com}
    normalize: true
    headers:
      dd-api-key: ${env:DD_API_KEY}
      dd-otlp-source: ${env:DD_OTLP_SOURCE}

# Keeps sessions here, and sends every turn to an MLflow tracking server with a SQL store.
exporters:
  sessions: {}
  otlp_http/mlflow:
    endpoint: ${env:MLFLOW_URL:-http://127.0.0.1:5000}
    provider: mlflow
    headers:
      x-mlflow-experiment-id: ${env:MLFLOW_EXPERIMENT_ID:-0}

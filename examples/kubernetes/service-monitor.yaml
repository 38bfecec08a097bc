# For the Prometheus Operator.
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: turngate
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: turngate}
  endpoints:
    - port: otlp-http
      authorization:
        credentials: {name: turngate-keys, key: METRICS_KEY}

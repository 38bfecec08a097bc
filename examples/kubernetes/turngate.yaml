# One Turngate node with a volume. docs/operations.md says how to use it.
apiVersion: v1
kind: ConfigMap
metadata:
  name: turngate
data:
  config.yaml: |
    data_dir: /var/lib/turngate/data
    journal: {max_size: 5GiB}
    receivers:
      otlp:
        protocols:
          http: {endpoint: "0.0.0.0:4318"}
          grpc: {endpoint: "0.0.0.0:4317"}
    auth:
      keys:
        - {key: "${env:INGEST_KEY}", scopes: [ingest]}
        - {key: "${env:METRICS_KEY}", scopes: [metrics]}
        - {key: "${env:TURNGATE_KEY}", scopes: [admin, api.agents.read]}
    exporters:
      sessions: {retention: {max_size: 10GiB}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: turngate
spec:
  # A data folder has one process. More nodes need a cluster on Kafka.
  replicas: 1
  serviceName: turngate
  selector:
    matchLabels: {app.kubernetes.io/name: turngate}
  template:
    metadata:
      labels: {app.kubernetes.io/name: turngate}
    spec:
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: turngate
          # Build the Dockerfile, and push it to a registry of your own.
          image: registry.example.com/turngate:latest
          envFrom:
            - secretRef: {name: turngate-keys}
          ports:
            - {name: otlp-http, containerPort: 4318}
            - {name: otlp-grpc, containerPort: 4317}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 1Gi}
          startupProbe:
            httpGet: {path: /healthz, port: otlp-http}
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: otlp-http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: otlp-http}
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/turngate}
            - {name: config, mountPath: /etc/turngate}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: turngate}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: turngate
  labels: {app.kubernetes.io/name: turngate}
spec:
  # A node that is not ready tells senders when to try again, and its API and metrics still work.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: turngate}
  ports:
    - {name: otlp-http, port: 4318, targetPort: otlp-http}
    - {name: otlp-grpc, port: 4317, targetPort: otlp-grpc, appProtocol: kubernetes.io/h2c}

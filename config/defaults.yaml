# What Turngate does with no configuration. docs/configuration.md describes every key.

# The journals and the session store. Relative paths start at the working directory.
data_dir: data

journal:
  # partitions: 2          # By default one for every two cores, up to 4.
  max_size: 10GiB          # Both journals together. Past it, senders get 503.
  # min_free_disk: 256MiB  # By default this, or a tenth of a smaller disk.

receivers:
  otlp:
    protocols:
      # Also serves the session API, /metrics, /healthz and /readyz.
      http:
        endpoint: 127.0.0.1:4318
        read_timeout: 30s
      grpc:
        endpoint: 127.0.0.1:4317
        read_timeout: 30s

turns:
  grace: 6s          # A whole turn closes this long after its last span. SDKs flush every 5 s.
  idle_timeout: 10m  # Any other turn closes after this much silence.
  max_pause: 24h     # For this long, a turn that closed without its top span waits for it.
  late_window: 1h    # For this long, late spans are enriched and repeats are dropped.
  # memory: 64MiB    # For the spans of open turns. By default, a quarter of the heap.

exporters:
  sessions: {}

routes:
  - to: [sessions]

# The image's default. It listens on all addresses, so every caller needs a key: on its first start the
# gateway makes two, in keys.yaml in the data folder.
data_dir: /var/lib/turngate

receivers:
  otlp:
    protocols:
      http: {endpoint: "0.0.0.0:4318"}
      grpc: {endpoint: "0.0.0.0:4317"}

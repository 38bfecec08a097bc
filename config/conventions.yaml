# Teaches the gateway what an application's own spans mean, and forwards all three signals.

conventions:
  # The first key that any span of a turn has names its session. `default` is all that the SDKs use.
  session_keys: [app.chat_id, default]

  # Shown as each session's metadata. A prefix ending in * is taken off the names.
  metadata: [default, app.tenant, app.labels.*]

  # The first rule that matches decides, before any SDK's own marks.
  span_types:
    - {name: "plan *", type: agent}
    - {attribute: app.step, value: model, type: generation}

  # Most SDKs do not say which MCP server a tool belongs to.
  mcp_servers:
    - {tool: "notion_*", label: notion}
    - {address: "localhost:8931", label: browser}

exporters:
  sessions: {}
  otlp_http/collector:
    endpoint: ${env:COLLECTOR_URL:-http://localhost:14318}
    signals: [traces, logs, metrics]

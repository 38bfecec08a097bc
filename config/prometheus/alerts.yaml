# Alert rules for Prometheus: list this file under `rule_files`.
groups:
  - name: turngate
    rules:
      - alert: TurngateExporterBehind
        expr: max without (signal) (turngate_exporter_lag_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Exporter {{ $labels.exporter }} is {{ $value | humanizeDuration }} behind"
          runbook: docs/operations.md#exporter-behind

      - alert: TurngateFillingUp
        expr: turngate_journal_time_left_seconds < 6 * 3600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The journals or the disk are full in {{ $value | humanizeDuration }}"
          runbook: docs/operations.md#filling-up

      - alert: TurngateJournalsMostlyFull
        expr: sum without (journal) (turngate_journal_size_bytes) / turngate_journal_limit_bytes > 0.75
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The journals are at {{ $value | humanizePercentage }} of their cap"
          runbook: docs/operations.md#filling-up

      - alert: TurngateRefusingSpans
        expr: sum without (reason) (rate(turngate_requests_refused_total{reason=~"storage|overloaded|internal"}[5m])) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Senders are being refused, and will drop spans"
          runbook: docs/operations.md#refusals

      - alert: TurngateRefusingBadRequests
        expr: rate(turngate_requests_refused_total{reason!~"storage|overloaded|internal|shutdown"}[10m]) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "A sender keeps being refused as {{ $labels.reason }}"
          runbook: docs/operations.md#refusals

      - alert: TurngateParkedSpans
        expr: turngate_exporter_parked > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} items are parked for {{ $labels.exporter }}"
          runbook: docs/operations.md#parked-spans

      - alert: TurngateSetAside
        expr: turngate_set_aside_files > 0
        labels: {severity: warning}
        annotations:
          summary: "The gateway failed on records, and set {{ $value }} files aside"
          runbook: docs/operations.md#set-aside

      - alert: TurngateLostRecords
        expr: increase(turngate_journal_lost_records_total[1h]) > 0
        labels: {severity: critical}
        annotations:
          summary: "Kafka removed records before they were read"
          runbook: docs/cluster.md#failures

  # These thresholds are a start. Set them to what is usual for your agents.
  - name: agents
    rules:
      - alert: AgentFailing
        expr: |
          sum by (project, agent) (increase(turngate_agent_turns_total{outcome="failed"}[15m]))
            / sum by (project, agent) (increase(turngate_agent_turns_total[15m])) > 0.2
          and sum by (project, agent) (increase(turngate_agent_turns_total[15m])) >= 10
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the turns of {{ $labels.agent }} fail"
          runbook: docs/operations.md#agents

      - alert: AgentCostRate
        expr: sum by (project) (rate(turngate_agent_cost_total[15m])) * 3600 > 50
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Project {{ $labels.project }} spends {{ $value | humanize }} an hour"
          runbook: docs/operations.md#agents

      - alert: AgentTurnsStalled
        expr: sum by (project) (increase(turngate_agent_turns_stalled_total[30m])) >= 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Turns of project {{ $labels.project }} keep going silent before their end"
          runbook: docs/operations.md#agents

# Cases for `promtool test rules`: the project "bad" trips each rule for agents, and "good" none.
rule_files: [../../config/prometheus/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - { series: 'turngate_agent_turns_total{project="bad", agent="a", outcome="failed"}', values: 0+1x40 }
      - { series: 'turngate_agent_turns_total{project="bad", agent="a", outcome="completed"}', values: 0+1x40 }
      - { series: 'turngate_agent_turns_total{project="good", agent="a", outcome="failed"}', values: 0+1x40 }
      - { series: 'turngate_agent_turns_total{project="good", agent="a", outcome="completed"}', values: 0+9x40 }
      - { series: 'turngate_agent_turns_total{project="good", agent="rare", outcome="failed"}', values: 0+0.1x40 }
      - { series: 'turngate_agent_cost_total{project="bad"}', values: 0+1x40 }
      - { series: 'turngate_agent_cost_total{project="good"}', values: 0+0.5x40 }
      - { series: 'turngate_agent_turns_stalled_total{project="bad"}', values: 0+1x40 }
      - { series: 'turngate_agent_turns_stalled_total{project="good"}', values: 0+0.1x40 }
    promql_expr_test:
      - expr: count by (alertname, project) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - { labels: '{alertname="AgentFailing", project="bad"}', value: 1 }
          - { labels: '{alertname="AgentCostRate", project="bad"}', value: 1 }
          - { labels: '{alertname="AgentTurnsStalled", project="bad"}', value: 1 }

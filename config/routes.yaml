# Keeps everything here. The vendor gets every failed turn, masked, and 5% of the other sessions,
# whole but without content. docs/routes.md describes every key.
exporters:
  sessions: {}
  otlp_http/vendor:
    endpoint: ${env:VENDOR_URL:-https://otlp.example.com}
    headers:
      authorization: Bearer ${env:VENDOR_KEY}

routes:
  - to: [sessions]

  - when: turn.outcome == "failed" || turn.total_tokens > 100000
    redact:
      builtin: [api_keys, emails, card_numbers]
      keys: [password, "*_token"]
      patterns: ['ORD-\d{6}']
    max_value_size: 32KiB
    to: [otlp_http/vendor]

  - sample: {percent: 5, by: session}
    content: drop
    to: [otlp_http/vendor]

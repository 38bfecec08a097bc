# Follows OpenAI's hosted Agents API, and keeps its sessions here. See docs/hosted.md.
receivers:
  otlp: {}
  openai:
    api_key: ${env:OPENAI_API_KEY}

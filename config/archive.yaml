# Keeps sessions, and also writes every span to rotated files of OTLP JSON lines.

exporters:
  sessions: {}
  file/archive:
    path: ${env:ARCHIVE_DIR:-archive}/traces.jsonl
    rotation:
      max_size: 100MiB
      max_backups: 50  # Older files are deleted. Leave it out to keep them all.

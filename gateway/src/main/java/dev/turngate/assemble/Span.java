package dev.turngate.assemble;

import dev.turngate.dialect.Facts;
import dev.turngate.otlp.SpanView;

/** A span's bytes, and what the dialects made of them. */
record Span(SpanView view, Facts facts) {}

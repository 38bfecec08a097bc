package dev.turngate.assemble;

import dev.turngate.dialect.Facts;
import dev.turngate.otlp.Item;

/** A span's bytes, and what the dialects made of them. */
record Span(Item item, Facts facts) {}

package dev.turngate.store;

import dev.turngate.otlp.TraceId;
import dev.turngate.turn.Summary;

/** A turn's summary row. {@code ref} finds its spans. */
public record StoredTurn(long ref, TraceId traceId, Summary summary) {}

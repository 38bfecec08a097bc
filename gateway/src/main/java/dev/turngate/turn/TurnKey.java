package dev.turngate.turn;

import dev.turngate.otlp.TraceId;

/** A turn is one trace, and ids in different projects never meet. */
public record TurnKey(String project, TraceId traceId) {}

package dev.turngate.turn;

import dev.turngate.otlp.TraceId;

/** Names a trace, which is one turn as a rule. Ids in different projects never meet. */
public record TurnKey(String project, TraceId traceId) {}

package dev.turngate.store;

import dev.turngate.otlp.TraceId;
import java.util.Set;

/**
 * What one write did to a turn of a watched session.
 *
 * @param joined whether the turn is new to the session
 * @param closed whether it closed with this write
 * @param amended whether it was closed already, and its figures changed
 * @param asked whether the user's message became known
 * @param spans the ids of the spans that are new to the session, or have turned out to be subagents
 */
public record Change(
    TraceId traceId,
    int part,
    boolean joined,
    boolean closed,
    boolean amended,
    boolean asked,
    Set<Long> spans) {}

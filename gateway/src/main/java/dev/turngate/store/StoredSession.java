package dev.turngate.store;

import dev.turngate.dialect.Usage;
import dev.turngate.score.Score;
import dev.turngate.turn.Cost;
import dev.turngate.turn.Figures;
import dev.turngate.turn.Summary;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A session, added up from its turns.
 *
 * @param first its earliest turn that has an agent, or else its earliest
 * @param model the latest that the agent of that turn used
 * @param metadata for each key, the value of the latest turn that has it
 * @param scores those that are of the whole session
 */
public record StoredSession(
    String id,
    long startNanos,
    long endNanos,
    long turns,
    boolean open,
    Figures figures,
    Usage usage,
    Cost cost,
    Summary first,
    Summary latest,
    @Nullable String model,
    Map<String, String> metadata,
    List<Score> scores) {}

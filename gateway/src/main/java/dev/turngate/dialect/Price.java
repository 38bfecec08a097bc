package dev.turngate.dialect;

/**
 * What a million tokens of each kind cost, in the user's currency. Negative where it is not given.
 */
public record Price(double input, double cachedInput, double cacheWrite, double output) {}

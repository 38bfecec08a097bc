/**
 * Rewrites spans so that a provider shows the sessions, steps and totals that the turn worked out.
 */
package dev.turngate.normalize;

/**
 * The second stage: gathers the intake journal's spans into turns and writes each, enriched, to the
 * turn journal. One thread owns everything here.
 */
package dev.turngate.assemble;

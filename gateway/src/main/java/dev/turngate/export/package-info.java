/** The last stage: delivers the turn journal to each exporter, from a cursor of its own. */
package dev.turngate.export;

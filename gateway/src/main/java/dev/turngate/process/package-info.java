/** Drops and edits spans as they arrive, before anything is written. */
package dev.turngate.process;

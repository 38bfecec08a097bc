/** Breaks a gateway under load, and checks every acknowledged span at every destination. */
package dev.turngate.chaos;

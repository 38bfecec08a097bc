/** Measures what the gateway costs: beside other servers, as data grows, and role by role. */
package dev.turngate.bench;

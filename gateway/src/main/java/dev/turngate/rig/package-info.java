/** Servers on loopback that can be measured and killed: gateways, a sink, Kafka and PostgreSQL. */
package dev.turngate.rig;

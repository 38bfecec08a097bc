/**
 * The journals of a cluster, as Kafka topics. Kafka does all the partitioning, replication and
 * failover.
 */
package dev.turngate.kafka;

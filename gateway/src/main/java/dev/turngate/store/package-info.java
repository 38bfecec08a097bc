/**
 * The session store, in SQLite or PostgreSQL: an exporter that writes it, and the queries that read
 * it.
 */
package dev.turngate.store;

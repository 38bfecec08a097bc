/** The session store in SQLite: an exporter that writes it, and the queries that read it. */
package dev.turngate.store;

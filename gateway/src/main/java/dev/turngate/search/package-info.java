/** The words and tags that a turn is found by, and the queries that look for them. */
package dev.turngate.search;

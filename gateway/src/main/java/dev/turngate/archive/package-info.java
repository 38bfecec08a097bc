/** Flat tables of turns, steps and scores, as Parquet files in a folder or a bucket. */
package dev.turngate.archive;

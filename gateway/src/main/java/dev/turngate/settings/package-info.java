/** Reads YAML values, and words each mistake with its file, line and key. */
package dev.turngate.settings;

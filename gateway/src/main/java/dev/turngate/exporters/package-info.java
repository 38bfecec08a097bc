/** The exporters that write to files, providers and the terminal. Each reads its own settings. */
package dev.turngate.exporters;

/** The command line. */
package dev.turngate.cli;

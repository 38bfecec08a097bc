/** Reads the YAML file into the stages' settings, or says exactly what is wrong with it. */
package dev.turngate.config;

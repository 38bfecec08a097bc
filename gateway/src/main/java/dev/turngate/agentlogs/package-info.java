/** Makes spans from the logs of coding agents, so that those make turns too. */
package dev.turngate.agentlogs;

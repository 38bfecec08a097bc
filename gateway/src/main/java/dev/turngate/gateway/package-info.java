/** Puts the stages together into a running gateway, and takes it down again in order. */
package dev.turngate.gateway;

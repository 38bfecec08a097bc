/** A load test that drives a gateway process from outside, over loopback. */
package dev.turngate.load;

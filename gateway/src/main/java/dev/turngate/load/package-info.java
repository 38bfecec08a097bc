/** Makes up turns and sends them, at a fixed rate or flat out. */
package dev.turngate.load;

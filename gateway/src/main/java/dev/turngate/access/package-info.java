/** Who is calling, what they may do, and in which project. */
package dev.turngate.access;

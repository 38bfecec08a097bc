/** Takes content out of what leaves by a route: all of it, what matches, or what is too long. */
package dev.turngate.privacy;

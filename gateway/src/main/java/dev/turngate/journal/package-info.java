/** Durable queues of bytes between the stages. Knows nothing of what they hold. */
package dev.turngate.journal;

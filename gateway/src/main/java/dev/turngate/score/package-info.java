/** Scores and feedback: the standard event that carries them, and each vendor's form of them. */
package dev.turngate.score;

/**
 * Fetches the traces of OpenAI's hosted Agents API, which delivers none, and hands them to the
 * intake.
 */
package dev.turngate.follow;

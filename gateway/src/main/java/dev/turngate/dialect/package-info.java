/** Reads single spans, in whichever convention an SDK wrote them, into neutral facts. */
package dev.turngate.dialect;

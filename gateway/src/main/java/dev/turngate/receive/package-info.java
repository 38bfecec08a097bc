/** The first stage: takes requests from SDKs and acknowledges them once they are on disk. */
package dev.turngate.receive;

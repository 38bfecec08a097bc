/** An HTTP/1.1 server on Netty with bounded memory. Knows nothing of what it serves. */
package dev.turngate.http;

/** OTLP on the wire: protobuf read and written as bytes, and its JSON form. Knows no agents. */
package dev.turngate.otlp;

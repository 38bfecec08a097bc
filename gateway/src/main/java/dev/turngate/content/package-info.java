/**
 * What was said in a span, read on demand from wherever its dialect keeps it into one shape. This
 * is off the hot path, so it uses the generated classes and JSON trees.
 */
package dev.turngate.content;

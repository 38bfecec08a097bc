/**
 * What a turn is: pure functions from its spans' facts to its tree, figures and enrichment, and the
 * form in which it is handed on. Nothing here names an SDK or depends on order of arrival.
 */
package dev.turngate.turn;

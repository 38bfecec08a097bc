/** What people and programs read over HTTP: sessions, metrics and health. */
package dev.turngate.api;

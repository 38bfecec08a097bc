/** What people and programs read over HTTP: sessions, the dashboard, metrics and health. */
package dev.turngate.api;

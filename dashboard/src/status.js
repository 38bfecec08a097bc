// The operator's page: each exporter's state, and what uses the disk.

import { ApiError } from "./api.js";
import { ago, bytes, count, duration } from "./format.js";
import { LIVE_MS, useApi } from "./hooks.js";
import { html } from "./preact.js";
import { SignIn } from "./sign-in.js";
import { Facts, Problem } from "./widgets.js";

export function StatusPage() {
  /** @type {{ data?: GatewayStatus, error?: Error }} */
  const { data, error } = useApi("v1/admin/status", LIVE_MS);
  document.title = "Status · Turngate";
  if (error instanceof ApiError && error.status < 500) return html`<${SignIn} error=${error} scope="admin" />`;
  if (!data) return html`<${Problem} error=${error} />`;
  const { used_bytes, max_journal_bytes, free_bytes, min_free_bytes, seconds_left } = data.disk;
  return html`<main class="page">
    <${Problem} error=${error} />
    ${data.refusing && html`<p class="problem">Senders are being refused: ${data.refusing}.</p>`}
    <section class="card">
      <h2>Exporters</h2>
      <table>
        <tr><th>Name</th><th class="number">Backlog</th><th class="number">Behind</th><th class="number">Parked</th><th>Last error</th></tr>
        ${data.exporters.map(exporterRow)}
      </table>
    </section>
    <section class="card">
      <h2>Disk</h2>
      <${Facts} kind="figures" of=${[
        ["Intake journal", bytes(used_bytes.intake)],
        ["Turn journal", bytes(used_bytes.turns)],
        ["Store", bytes(used_bytes.store)],
        ["Parked", bytes(used_bytes.parked)],
        ["Free", bytes(free_bytes)],
        ["Room at this rate", seconds_left ? duration(seconds_left * 1000) : null],
      ]} />
      <p class="muted">Senders are refused when the journals reach ${bytes(max_journal_bytes)}, or less than ${bytes(min_free_bytes)} is free.</p>
    </section>
    <small>Turngate ${data.version}</small>
  </main>`;
}

/** @param {GatewayStatus["exporters"][0]} exporter */
const exporterRow = ({ name, lag_bytes, lag_seconds, parked, parked_refusal, last_error, last_error_ms }) =>
  html`<tr>
    <td>${name}</td>
    <td class="number">${bytes(lag_bytes)}</td>
    <td class="number ${lag_seconds > 60 && "bad"}">${duration(lag_seconds * 1000)}</td>
    <td class="number ${parked > 0 && "warn"}">${count(parked)}</td>
    <td>
      ${last_error_ms === null ? html`<span class="muted">none</span>` : html`${last_error} <small>${ago(last_error_ms)}</small>`}
      ${parked_refusal && html`<div class="warn">Last parked for ${parked_refusal}</div>`}
    </td>
  </tr>`;

// How to send spans, and what became of those that were sent.

import { baseUrl } from "./api.js";
import { ago, count, plural } from "./format.js";
import { LIVE_MS, useApi } from "./hooks.js";
import { html } from "./preact.js";
import { Copy, Problem } from "./widgets.js";

/** @param {{ access: Access }} props */
export const ArrivalsPage = ({ access }) =>
  html`<main class="page">
    ${!access.store && html`<p class="problem">This gateway has no <code>sessions</code> exporter, so it keeps no sessions.</p>`}
    <${Arrived} /><${HowToSend} access=${access} heading="Sending traces" />
  </main>`;

/** @param {Access} access The page's own address serves only if the receiver shares its port. */
function endpoint({ receiver }) {
  if (!receiver) return "http://YOUR_OTLP_RECEIVER:4318";
  return receiver.here ? baseUrl().slice(0, -1) : `${receiver.scheme}://${location.hostname}:${receiver.port}`;
}

/** @param {{ access: Access, heading: string }} props */
export function HowToSend({ access, heading }) {
  const lines = [`export OTEL_EXPORTER_OTLP_ENDPOINT=${endpoint(access)}`];
  if (access.keyed) lines.push("export OTEL_EXPORTER_OTLP_HEADERS=x-api-key=YOUR_INGEST_KEY");
  return html`<section class="card">
    <h2>${heading}</h2>
    <p>Point your agent SDK's OpenTelemetry exporter at the gateway, then run the agent.</p>
    ${!access.receiver && html`<p>This node takes no OTLP over HTTP, so give the address of one that does.</p>`}
    <div class="snippet">
      <pre>${lines.join("\n")}</pre>
      <${Copy} text=${lines.join("\n")} />
    </div>
    <p class="muted">
      <code>docs/sdks.md</code> has the lines for each SDK, and <code>turngate demo</code> starts a gateway with
      recorded sessions.
    </p>
  </section>`;
}

export function Arrived() {
  /** @type {{ data?: Arrivals, error?: Error }} */
  const { data, error } = useApi("v1/dashboard/arrivals", LIVE_MS);
  if (!data) return html`<${Problem} error=${error} />`;
  return html`<${Problem} error=${error} />
    <section class="card" aria-busy=${!!error}>
      <h2>Arrived since the gateway started</h2>
      ${data.sources.length === 0 && html`<p class="muted">No spans yet.</p>`}
      <ul class="notes">
        ${data.sources.map(
          ({ service, scope, spans, recognised, last_ms }) =>
            html`<li>
              <span>
                ${plural(spans, "span")} from scope <code>${scope || "(none)"}</code>,${" "}
                ${recognised ? `${count(recognised)} recognised` : html`<b class="warn">none recognised</b>`}
              </span>
              <span class="muted">${service && `${service} · `}${ago(last_ms)}</span>
            </li>`,
        )}
      </ul>
      ${
        data.sources.some(({ recognised }) => !recognised) &&
        html`<p class="muted">
          A trace makes a session once it has an agent, a generation or a tool. The setting${" "}
          <code>conventions.span_types</code> teaches the gateway your own spans.
        </p>`
      }
    </section>
    ${
      data.refusals.length > 0 &&
      html`<section class="card">
        <h2>Recent refusals</h2>
        <ul class="notes">
          ${data.refusals.map(
            (each) =>
              html`<li>
                <span>
                  <b class="bad">${each.status}</b> ${each.path && html`<code>${each.path}</code>`} ${each.cause}
                </span>
                <span class="muted">${plural(each.count, "time")} · ${ago(each.last_ms)}</span>
              </li>`,
          )}
        </ul>
      </section>`
    }`;
}

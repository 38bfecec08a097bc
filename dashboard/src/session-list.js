import { Arrived, HowToSend } from "./arrivals.js";
import { Filters, isFiltered, searchPath } from "./filters.js";
import { ago, count, duration, moment } from "./format.js";
import { LIVE_MS, useApi, useKeys } from "./hooks.js";
import { html, useState } from "./preact.js";
import { link } from "./route.js";
import { FIRST_FAILURE } from "./rows.js";
import { Problem, Status } from "./widgets.js";

/** @typedef {{ session: Session, turn: Turn }} Match */

/** @param {{ route: Route, access: Access }} props */
export function SessionList({ route: { query }, access }) {
  const [live, setLive] = useState(true);
  /** @type {{ data?: { data: Match[], next: string | null }, error?: Error, stale: boolean }} */
  const { data: found, error, stale } = useApi(searchPath(query), live ? LIVE_MS : 0);
  useKeys({
    j: () => moveFocus(1),
    ArrowDown: () => moveFocus(1),
    k: () => moveFocus(-1),
    ArrowUp: () => moveFocus(-1),
  });
  document.title = "Sessions · Turngate";

  if (found?.data.length === 0 && !stale && !isFiltered(query)) {
    return html`<main class="page"><${HowToSend} access=${access} heading="No sessions yet" /><${Arrived} /></main>`;
  }
  return html`<main class="page wide">
    <${Filters} query=${query}>
      <label><input type="checkbox" checked=${live} onChange=${() => setLive(!live)} /> Live</label>
    <//>
    <${Problem} error=${error} />
    <div class="card sessions" aria-busy=${stale}>
      <div class="session heading">
        <span>Status</span><span>Session</span><span>Agent</span>
        ${["Turns", "Tool calls", "Tokens", "Turn took", "Last activity"].map((name) => html`<span class="number">${name}</span>`)}
      </div>
      ${found?.data.map((match) => html`<${SessionRow} key=${match.session.id} ...${match} />`)}
      ${found?.data.length === 0 && html`<p class="muted nothing">No session has a turn that matches all of this.</p>`}
    </div>
    ${found?.next && html`<a class="older" href=${link({ query: { ...query, after: found.next } })}>Older →</a>`}
  </main>`;
}

/** @param {number} by */
function moveFocus(by) {
  const rows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("a.session")]);
  rows[Math.max(0, rows.findIndex((row) => row === document.activeElement) + by)]?.focus();
}

/** @param {Match} props */
function SessionRow({ session, turn }) {
  const { turns, tools, errors, usage, start_ms, duration_ms } = session.turngate;
  const { question, answer, outcome } = turn.turngate;
  const to = link({ session: session.id, turn: turn.id, step: outcome === "failed" ? FIRST_FAILURE : undefined });
  return html`<a class="session" href=${to}>
    <span>
      <${Status} status=${session.status} />
      ${turn.turngate.scores.slice(-2).map(({ name, label, value }) => html`<small>${name} ${label ?? value}</small>`)}
      ${errors > 0 && html`<small class="bad">${count(errors)} failed ${errors === 1 ? "step" : "steps"}</small>`}
    </span>
    <span>
      <span class="line">
        <b>${question ?? session.id}</b>
        <span class=${turn.error ? "bad" : "muted"}>${turn.error?.message ?? answer}</span>
      </span>
      ${question && html`<small class="id">${session.id}</small>`}
    </span>
    <span>
      <span class="line">${session.agent.name ?? session.agent.id}</span><small>${session.agent.model}</small>
    </span>
    <span class="number">${count(turns)}</span>
    <span class="number">${count(tools)}</span>
    <span class="number ${usage.total_tokens === null && "muted"}">${count(usage.total_tokens)}</span>
    <span class="number">${duration(turn.turngate.duration_ms)}</span>
    <span class="number muted" title=${moment(start_ms + duration_ms)}>${ago(start_ms + duration_ms)}</span>
  </a>`;
}

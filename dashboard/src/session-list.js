import { Arrived, HowToSend } from "./arrivals.js";
import { Filters, conditions, isFiltered } from "./filters.js";
import { ago, count, duration, moment, plural } from "./format.js";
import { LIVE_MS, useApi, useKeys } from "./hooks.js";
import { html, useLayoutEffect, useRef, useState } from "./preact.js";
import { link } from "./route.js";
import { TURN_FAILURE } from "./rows.js";
import { Problem, Status } from "./widgets.js";

/** The gateway counts no more of a session's matching turns than this. */
const MAX_COUNTED = 200;

/** Where the reader was in the list that was shown last, for when they come back to it. */
const left = { list: "", top: 0, session: "", live: true };

/** @param {{ route: Route, access: Access }} props */
export function SessionList({ route: { query }, access }) {
  const [live, setLive] = useState(left.live);
  left.live = live;
  const path = `v1/dashboard/search?limit=50&after=${encodeURIComponent(query.after ?? "")}&${conditions(query)}`;
  /** @type {{ data?: { data: Match[], next: string | null }, error?: Error, stale: boolean }} */
  const { data: found, error, stale } = useApi(path, live ? LIVE_MS : 0);
  const page = useKeptPlace(`${query.project} ${path}`, !!found && !stale);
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
  return html`<main class="page wide" ref=${page} >
    <${Filters} query=${query}>
      <label><input type="checkbox" checked=${live} onChange=${() => setLive(!live)} /> Live</label>
    <//>
    <${Problem} error=${error} />
    <div class="card sessions" aria-busy=${stale}>
      <div class="session heading">
        <span>Status</span><span>Session</span><span>Agent</span>
        ${["Turns", "Tool calls", "Tokens", "Turn took"].map((name) => html`<span class="number minor">${name}</span>`)}
        <span class="number">Last activity</span>
      </div>
      ${found?.data.map((match) => html`<${SessionRow} key=${match.session.id} match=${match} query=${query} />`)}
      ${found?.data.length === 0 && html`<p class="muted nothing">${found.next ? "None of the latest turns matches all of this." : "No session has a turn that matches all of this."}</p>`}
    </div>
    ${found?.next && html`<a class="older" href=${link({ query: { ...query, after: found.next } })}>Older →</a>`}
  </main>`;
}

/**
 * Restores the scroll position and the focus once a list is back, and starts another at its top.
 *
 * @param {string} list
 * @param {boolean} loaded
 */
function useKeptPlace(list, loaded) {
  const page = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    const element = page.current;
    if (!loaded || !element) return;
    if (left.list !== list) Object.assign(left, { list, top: 0, session: "" });
    element.scrollTop = left.top;
    sessionRows()
      .find((row) => row.dataset.session === left.session)
      ?.focus({ preventScroll: true });
    return () => {
      left.top = element.scrollTop;
    };
  }, [list, loaded]);
  return page;
}

const sessionRows = () => /** @type {HTMLElement[]} */ ([...document.querySelectorAll("a.session")]);

/** @param {number} by */
function moveFocus(by) {
  const rows = sessionRows();
  rows[Math.max(0, rows.findIndex((row) => row === document.activeElement) + by)]?.focus();
}

/** @param {{ match: Match, query: Route["query"] }} props */
function SessionRow({ match: { session, turn, span_id, matching_turns }, query }) {
  const { turns, tools, errors, usage, start_ms, duration_ms } = session.turngate;
  const { question, answer, outcome } = turn.turngate;
  // Unless the search named a step, a row that shows an error opens that error.
  const isNamed = span_id && (query.q || query.tool || query.model || query.mcp_server);
  const step = outcome === "failed" && !isNamed ? TURN_FAILURE : (span_id ?? undefined);
  const to = link({ session: session.id, turn: turn.id, step, query });
  return html`<a class="session" href=${to} data-session=${session.id} onClick=${() => (left.session = session.id)}>
    <span>
      <${Status} status=${session.status} />
      ${turn.turngate.scores.slice(-2).map(({ name, label, value }) => html`<small>${name} ${label ?? value}</small>`)}
      ${errors > 0 && html`<small class="bad">${count(errors)} failed ${errors === 1 ? "step" : "steps"}</small>`}
    </span>
    <span class="main">
      <span class="line">
        <b>${question ?? session.id}</b>
        <span class=${turn.error ? "bad" : "muted"}>${turn.error?.message ?? answer}</span>
      </span>
      <small>
        ${conditions(query).size > 0 && turns > 1 && html`<span class="tag">${matching_turns === MAX_COUNTED ? `${MAX_COUNTED}+ matching turns` : plural(matching_turns, "matching turn")}</span> `}
        ${question && html`<span class="id">${session.id}</span>`}
      </small>
    </span>
    <span>
      <span class="line">${session.agent.name ?? session.agent.id}</span><small>${session.agent.model}</small>
    </span>
    <span class="number minor">${count(turns)}</span>
    <span class="number minor">${count(tools)}</span>
    <span class="number minor ${usage.total_tokens === null && "muted"}">${count(usage.total_tokens)}</span>
    <span class="number minor">${duration(turn.turngate.duration_ms)}</span>
    <span class="number muted" title=${moment(start_ms + duration_ms)}>${ago(start_ms + duration_ms)}</span>
  </a>`;
}

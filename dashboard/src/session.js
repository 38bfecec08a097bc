import { ApiError, download, sessionPath } from "./api.js";
import { Explorer } from "./explorer.js";
import { cost, count, moment } from "./format.js";
import { LIVE_MS, useApi } from "./hooks.js";
import { html, useEffect } from "./preact.js";
import { link, replace } from "./route.js";
import { useTurns } from "./session-data.js";
import { NOT_A_BILL } from "./details.js";
import { Action, Copy, Facts, Problem, Status } from "./widgets.js";

/** @param {{ route: Route, exports: boolean, canWrite: boolean }} props */
export function SessionPage({ route, exports, canWrite }) {
  const id = route.session ?? "";
  /** @type {{ data?: Session, error?: Error }} */
  const { data: session, error } = useApi(sessionPath(id), LIVE_MS);
  useMoved(route, error instanceof ApiError && error.status === 404);
  document.title = `${id} · Turngate`;
  return html`<main class="session-page">
    <${Problem} error=${error} />
    ${session && html`<${Summary} session=${session} exports=${exports} /><${Turns} ...${{ session, route, canWrite }} />`}
  </main>`;
}

/**
 * A turn stands in a session named after its trace until a span names the real one. This follows it there.
 *
 * @param {Route} route
 * @param {boolean} missing
 */
function useMoved({ session, step }, missing) {
  const trace = missing && session?.match(/^sess_([0-9a-f]{32})$/)?.[1];
  /** @type {{ data?: { data: { session: Session, turn: Turn }[] } }} */
  const { data } = useApi(trace ? `v1/dashboard/search?q=${trace}` : null);
  useEffect(() => {
    const found = data?.data[0];
    if (found) replace({ session: found.session.id, turn: found.turn.id, step });
  }, [data]);
}

/** @param {{ session: Session, route: Route, canWrite: boolean }} props */
function Turns({ session, route, canWrite }) {
  const turns = useTurns(session);
  return turns.length > 0 && html`<${Explorer} session=${session.id} ...${{ turns, route, canWrite }} />`;
}

/** @param {{ session: Session, exports: boolean }} props */
function Summary({ session, exports }) {
  const { turns, tools, usage, start_ms, duration_ms } = session.turngate;
  const save = () => download(sessionPath(session.id, "otlp"), `${session.id}.otlp.json`);
  return html`<section class="summary" aria-label="Summary">
    <div class="title">
      <h1>${session.agent.name ?? session.agent.id}</h1>
      <a class="id" href=${link({ session: session.id })}>${session.id}</a>
      <${Copy} text=${session.id} />
      <span class="metadata">
        ${Object.entries(session.metadata).map(([key, value]) => html`<span class="tag" title="${key}: ${value}">${key}: ${value}</span>`)}
      </span>
      ${exports && html`<${Action} run=${save}>Download OTLP JSON<//>`}
    </div>
    <${Facts}
      kind="figures"
      of=${[
        ["Status", html`<${Status} status=${session.status} />`],
        ["Model", session.agent.model],
        ["Started", moment(start_ms)],
        ["Last activity", moment(start_ms + duration_ms)],
        ["Turns", count(turns)],
        ["Tool calls", count(tools)],
        [
          "Tokens",
          html`<span title=${NOT_A_BILL}>${count(usage.total_tokens)}</span>
            ${(usage.input_tokens ?? usage.output_tokens) !== null && html` <small>${count(usage.input_tokens)} in · ${count(usage.output_tokens)} out</small>`}`,
        ],
        ["Cost", session.turngate.cost === null ? null : cost(session.turngate)],
      ]}
    />
  </section>`;
}

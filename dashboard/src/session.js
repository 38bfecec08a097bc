import { download, isNotFound, sessionPath } from "./api.js";
import { Explorer } from "./explorer.js";
import { cost, count, moment } from "./format.js";
import { LIVE_MS, useApi } from "./hooks.js";
import { remember, useMoved } from "./moved.js";
import { html } from "./preact.js";
import { link } from "./route.js";
import { useTurns } from "./session-data.js";
import { NOT_A_BILL } from "./details.js";
import { Action, Copy, Facts, Problem, Status } from "./widgets.js";

/** @param {{ route: Route, exports: boolean, canWrite: boolean }} props */
export function SessionPage({ route, exports, canWrite }) {
  const id = route.session ?? "";
  /** @type {{ data?: Session, error?: Error }} */
  const { data: session, error } = useApi(sessionPath(id), LIVE_MS);
  const missing = isNotFound(error);
  const gone = useMoved(route, missing);
  document.title = `${id} · Turngate`;
  return html`<main class="session-page">
    ${(gone || !missing) && html`<${Problem} error=${error} />`}
    ${session && !gone && html`<${Summary} ...${{ session, route, exports }} /><${Turns} ...${{ session, route, canWrite }} />`}
  </main>`;
}

/** @param {{ session: Session, route: Route, canWrite: boolean }} props */
function Turns({ session, route, canWrite }) {
  const turns = useTurns(session);
  const turn = route.turn ? turns.find(({ id }) => id === route.turn) : turns.at(-1);
  const gone = useMoved(route, turns.length > 0 && !turn);
  if (turn) remember(route, turn);
  return turn
    ? html`<${Explorer} session=${session.id} ...${{ turns, turn, route, canWrite }} />`
    : gone &&
        html`<p class="problem" role="alert">
          This session has no turn ${route.turn}. <a href=${link({ session: session.id })}>Show its latest turn</a>
        </p>`;
}

/** @param {{ session: Session, route: Route, exports: boolean }} props */
function Summary({ session, route, exports }) {
  const { turns, tools, usage, start_ms, duration_ms } = session.turngate;
  const save = () => download(sessionPath(session.id, "otlp"), `${session.id}.otlp.json`);
  return html`<section class="summary" aria-label="Summary">
    <div class="title">
      <a href=${link({ query: route.query })} aria-label="Back to the list" title="Back to the list (Esc)">←</a>
      <h1>${session.agent.name ?? session.agent.id}</h1>
      <a class="id" href=${link({ session: session.id })}>${session.id}</a>
      <${Copy} text=${session.id} />
      <span class="metadata minor">
        ${Object.entries(session.metadata).map(([key, value]) => html`<span class="tag" title="${key}: ${value}">${key}: ${value}</span>`)}
      </span>
      ${exports && html`<span class="minor"><${Action} run=${save}>Download OTLP JSON<//></span>`}
    </div>
    <${Facts}
      kind="figures"
      of=${[
        ["Status", html`<${Status} status=${session.status} />`],
        ["Model", session.agent.model, "minor"],
        ["Started", moment(start_ms), "minor"],
        ["Last activity", moment(start_ms + duration_ms), "minor"],
        ["Turns", count(turns)],
        ["Tool calls", count(tools)],
        [
          "Tokens",
          html`<span title=${NOT_A_BILL}>${count(usage.total_tokens)}</span>
            ${(usage.input_tokens ?? usage.output_tokens) !== null && html` <small class="minor">${count(usage.input_tokens)} in · ${count(usage.output_tokens)} out</small>`}`,
        ],
        ["Cost", session.turngate.cost === null ? null : cost(session.turngate)],
      ]}
    />
  </section>`;
}

// Two turns side by side, step by step.

import { align } from "./align.js";
import { sessionPath } from "./api.js";
import { Dialogue, Said } from "./content.js";
import { cost, count, duration, moment, plural, title } from "./format.js";
import { useApi } from "./hooks.js";
import { html, useMemo, useState } from "./preact.js";
import { link } from "./route.js";
import { Label, indent } from "./row.js";
import { layOut } from "./rows.js";
import { Text } from "./text.js";
import { Facts, Problem, Status } from "./widgets.js";

const PAIRS_AT_ONCE = 300;

/** @typedef {{ session: string, turn: Turn, rows: Row[] }} Side */

/** @param {{ query: Route["query"] }} props */
export function ComparePage({ query }) {
  const [left, leftError] = useSide(query.left_session, query.left_turn);
  const [right, rightError] = useSide(query.right_session, query.right_turn);
  document.title = "Compare · Turngate";
  return html`<main class="page wide">
    <${Problem} error=${leftError ?? rightError} />
    ${left && right && html`<div class="sides">${[left, right].map((side) => html`<${Summary} ...${side} />`)}</div><${Pairs} sides=${[left, right]} />`}
  </main>`;
}

/** @type {(session: string, turnId: string) => [Side | undefined, Error | undefined]} */
function useSide(session, turnId) {
  /** @type {{ data?: { turn: Turn, data: Step[] }, error?: Error }} */
  const { data: outline, error } = useApi(sessionPath(session, "turns", turnId, "spans"));
  const side = useMemo(() => {
    if (!outline) return undefined;
    const { turn, data } = outline;
    const rows = layOut([turn], new Map([[turn.id, data]]), {
      events: false,
      fold: false,
      others: false,
      isOpen: () => true,
    });
    return { session, turn, rows: rows.slice(1) };
  }, [outline]);
  return [side, error];
}

/** @param {Side} props */
function Summary({ session, turn }) {
  const figures = turn.turngate;
  return html`<section class="card details">
    <header>
      <${Status} status=${figures.outcome} /><a class="id" href=${link({ session, turn: turn.id })}>${session}</a>
      <h2>${turn.agent_id} <small>${moment(figures.start_ms)}</small></h2>
    </header>
    <${Facts}
      kind="figures"
      of=${[
        ["Model", figures.model],
        ["Duration", duration(figures.duration_ms)],
        ["Generations", count(figures.generations)],
        ["Tool calls", count(figures.tools)],
        ["Tokens", count(figures.usage.total_tokens)],
        ["Cost", cost(figures)],
      ]}
    />
    <${Text} heading="Error" text=${turn.error?.message} kind="error" />
    <${Dialogue} session=${session} turn=${turn} />
  </section>`;
}

/** @param {import("./align.js").Pair} pair */
function differs(pair) {
  const [left, right] = pair.map((row) =>
    row?.steps.map((step) => [title(step), step.outcome, step.error, step.preview]).join(),
  );
  return left !== right;
}

/** @param {import("./align.js").Pair} pair A large turn comes without the previews of some steps. */
const isUnread = (pair) => pair.some((row) => row?.steps[0].preview === undefined);

/** @param {{ sides: Side[] }} props */
function Pairs({ sides }) {
  const pairs = useMemo(() => align(sides[0].rows, sides[1].rows), []);
  const [onlyDifferent, setOnlyDifferent] = useState(false);
  const [most, setMost] = useState(PAIRS_AT_ONCE);
  const different = pairs.filter(differs);
  const unread = pairs.filter((pair) => !differs(pair) && isUnread(pair));
  const listed = onlyDifferent ? pairs.filter((pair) => differs(pair) || isUnread(pair)) : pairs;
  return html`<div class="filters">
      <span>${count(different.length)} of ${plural(pairs.length, "step")} differ in their name, outcome or preview.</span>
      ${unread.length > 0 && html`<span class="warn">${count(unread.length)} more have too much content to tell.</span>`}
      <label><input type="checkbox" checked=${onlyDifferent} onChange=${() => setOnlyDifferent(!onlyDifferent)} /> Only those</label>
    </div>
    <div class="card pairs">
      ${listed.slice(0, most).map((pair) => html`<${PairView} key=${pair.map((row) => row?.key).join()} pair=${pair} sides=${sides} />`)}
    </div>
    ${listed.length > most && html`<button onClick=${() => setMost(most + PAIRS_AT_ONCE)}>${plural(listed.length - most, "more step")}</button>`}`;
}

/** @param {{ pair: import("./align.js").Pair, sides: Side[] }} props */
function PairView({ pair, sides }) {
  const [open, setOpen] = useState(false);
  /** @type {(row: Row | undefined, side: number) => Html} */
  const content = (row, side) => {
    if (!row) return html`<div />`;
    const [step] = row.steps;
    return html`<div class="details">
      <${Text} heading="Error" text=${step.error} kind="error" />
      <${Said} path=${sessionPath(sides[side].session, "turns", row.turn.id, "spans", step.span_id)} step=${step} />
    </div>`;
  };
  return html`<details class="pair ${differs(pair) && "different"}" onToggle=${() => setOpen(!open)}>
    <summary class="sides">${pair.map(line)}</summary>
    ${open && html`<div class="sides">${pair.map(content)}</div>`}
  </details>`;
}

/** @param {Row} [row] */
function line(row) {
  if (!row) return html`<span class="half absent" />`;
  const [{ type, usage, duration_ms, outcome }] = row.steps;
  return html`<span class="half">
    <span class="label" style=${indent(row.depth - 1)}><i class="mark ${type}" /><${Label} row=${row} failed=${Number(outcome === "failed")} /></span>
    <span class="number muted">${usage && count(usage.total_tokens)}</span>
    <span class="number">${duration(duration_ms)}</span>
  </span>`;
}

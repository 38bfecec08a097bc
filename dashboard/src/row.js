import { timeOf } from "./axis.js";
import { count, duration, plural, title } from "./format.js";
import { unescaped } from "./json.js";
import { html } from "./preact.js";

const MAX_INDENT = 10;

/** A folded row draws no more bars than this, and its failures first. */
const MAX_BARS = 400;

/**
 * @typedef {object} Actions
 * @property {(row: Row, step?: Step) => void} select
 * @property {(row: Row) => void} toggle
 * @property {(row: Row) => void} zoomTo
 */

/**
 * @param {Stretch} stretch
 * @param {Stretch} view
 */
export function position({ from, to }, view) {
  /** @param {number} at */
  const percent = (at) => Math.min(Math.max((100 * (at - view.from)) / (view.to - view.from), -10), 110);
  return { left: `${percent(from)}%`, width: `${percent(to) - percent(from)}%` };
}

/** @param {number} depth */
export const indent = (depth) => ({ paddingLeft: `${Math.min(depth, MAX_INDENT) * 14}px` });

/** @param {{ row: Row, preview?: string | null, selected: boolean, axis: import("./axis.js").Axis, view: Stretch, actions: Actions }} props */
export function RowView({ row, preview, selected, axis, view, actions }) {
  const { turn, steps, kind, open } = row;
  const parts = kind === "turn" ? [turn.turngate] : steps;
  const known = parts.flatMap(({ usage }) => usage?.total_tokens ?? []);
  const counted = kind === "turn" || steps[0].type === "agent" || steps[0].type === "generation";
  /** @param {() => void} action */
  const alone = (action) => (/** @type {Event} */ event) => {
    event.stopPropagation();
    action();
  };
  /** @param {Step} [step] */
  const bar = (step) => {
    const { outcome, duration_ms } = step ?? turn.turngate;
    return html`<span
      class="bar ${step?.type ?? "turn"} ${outcome}"
      style=${position(axis.place(timeOf(turn, step)), view)}
      title="${step ? title(step) : "Turn"} · ${duration(duration_ms)}"
      onClick=${step && alone(() => actions.select(row, step))}
    />`;
  };
  /** @param {Step} step */
  const critical = (step) =>
    step.critical
      ?.slice(0, MAX_BARS)
      .map(
        (stretch) =>
          html`<span class="critical" style=${position(axis.place(timeOf(turn, { ...step, ...stretch })), view)} />`,
      );
  const drawn = steps.length > MAX_BARS ? thinned(steps) : steps;

  return html`<div
    class="row ${kind}"
    role="treeitem"
    id=${selected ? "selected-row" : null}
    aria-level=${row.depth + 1}
    aria-selected=${selected}
    aria-expanded=${open}
    onClick=${() => actions.select(row)}
    onDblClick=${() => actions.zoomTo(row)}
  >
    <span class="label" style=${indent(row.depth)}>
      <span class="twisty" onClick=${open !== undefined && alone(() => actions.toggle(row))}>
        ${open === undefined ? "" : open ? "▾" : "▸"}
      </span>
      ${kind !== "turn" && html`<i class="mark ${steps[0].type}" title=${steps[0].type} />`}
      <${Label} row=${row} preview=${preview} failed=${parts.filter(({ outcome }) => outcome === "failed").length} />
    </span>
    <span class="number muted">${known.length ? count(known.reduce((a, b) => a + b)) : counted && "unknown"}</span>
    <span class="number">${duration(parts.reduce((sum, part) => sum + part.duration_ms, 0))}</span>
    <div class="lane">${kind === "turn" ? bar() : drawn.map(bar)}${drawn.map(critical)}</div>
  </div>`;
}

/** @param {Step[]} steps */
function thinned(steps) {
  const every = Math.ceil(steps.length / MAX_BARS);
  const failed = steps.filter(({ outcome }) => outcome === "failed").slice(0, MAX_BARS);
  return [...steps.filter((_, index) => index % every === 0), ...failed];
}

/** @param {{ row: Row, preview?: string | null, failed: number }} props `preview` is for a step that came without one. */
export function Label({ row: { kind, turn, number, steps, owner }, preview, failed }) {
  if (kind === "turn") {
    const { outcome, question, errors } = turn.turngate;
    return html`<b>Turn ${number}</b>
      ${outcome !== "completed" ? html`<span class="tag ${outcome}">${outcome.replace("_", " ")}</span>` : errors > 0 && html`<span class="tag failed">${plural(errors, "error")}</span>`}
      ${turn.turngate.alerts.map((name) => html`<span class="tag failed" title="This alert fired">alert: ${name}</span>`)}
      ${turn.turngate.loops > 0 && html`<span class="tag incomplete">${plural(turn.turngate.loops, "loop")}</span>`}
      <span class="preview">${question}</span>`;
  }
  const [step] = steps;
  const many =
    step.type === "generation" ? plural(steps.length, "generation") : `${count(steps.length)} × ${title(step)}`;
  const tag =
    step.server_label ??
    step.activity ??
    (step.tool_type === "mcp_call" ? "MCP" : step.agent_type === "subagent" && "subagent");
  return html`${owner && html`<span class="muted owner">${title(owner)} ›</span>`}
    <span class="name ${step.type}">${kind === "fold" ? many : title(step)}</span>
    ${tag && html`<span class="tag">${tag}</span>`}
    ${steps.some(({ repeats }) => repeats) && html`<span class="tag incomplete">loop</span>`}
    ${steps.some(({ outcome }) => outcome === "cancelled") && html`<span class="tag cancelled">cancelled</span>`}
    ${failed > 0 && html`<span class="tag failed">${kind === "fold" && failed} failed</span>`}
    <span class="preview">${kind === "step" && unescaped(step.error ?? step.preview ?? preview ?? "")}</span>`;
}

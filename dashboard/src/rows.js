// Lays a session out as rows. Nothing here recurses, since a trace can be 10,000 deep.

/** In a link, this stands for the step whose error a failed turn shows. */
export const TURN_FAILURE = "failure";

/**
 * @typedef {object} Layout
 * @property {boolean} events A flat list in order of time, instead of the tree.
 * @property {boolean} fold
 * @property {boolean} others Whether spans without a type show.
 * @property {(key: string, byDefault: boolean) => boolean} isOpen
 */

/**
 * @param {string} turn
 * @param {string} [step]
 */
export const rowKey = (turn, step = "") => `${step} ${turn}`;

/**
 * Returns the step that a failed turn has its error from. An error that travelled up is shown where it arose.
 *
 * @param {Turn} turn
 * @param {Step[]} steps
 */
export function failureOf(turn, steps) {
  const failed = steps
    .filter((step) => step.outcome === "failed")
    .sort((a, b) => a.offset_ms + a.duration_ms - b.offset_ms - b.duration_ms);
  const same = failed.filter((step) => step.error === turn.error?.message);
  return (
    same.findLast(({ type }) => type === "generation" || type === "tool") ??
    same.findLast(({ type }) => type === "agent") ??
    same.at(-1) ??
    failed.at(-1)
  );
}

/**
 * @param {Turn[]} turns
 * @param {Map<string, Step[]>} steps
 * @param {Layout} layout
 */
export function layOut(turns, steps, layout) {
  /** @type {Row[]} */
  const rows = [];
  turns.forEach((turn, index) => {
    const key = rowKey(turn.id);
    /** @type {Row} */
    const row = { key, kind: "turn", turn, number: index + 1, steps: [], depth: 0, open: layout.isOpen(key, true) };
    rows.push(row);
    const shown = (row.open ? (steps.get(turn.id) ?? []) : [])
      .filter((step) => layout.others || step.type !== "other" || step.activity)
      .sort((a, b) => a.offset_ms - b.offset_ms);
    (layout.events ? addEvents : addTree)(rows, row, shown, layout);
  });
  return rows;
}

/**
 * @param {Row} above
 * @param {Step} step
 * @returns {Row}
 */
const stepRow = ({ turn, number, depth }, step) => ({
  key: rowKey(turn.id, step.span_id),
  kind: "step",
  turn,
  number,
  steps: [step],
  depth: depth + 1,
});

/** @type {(rows: Row[], top: Row, steps: Step[], layout: Layout) => void} */
function addEvents(rows, top, steps) {
  const byId = new Map(steps.map((step) => [step.span_id, step]));
  for (const step of steps) rows.push({ ...stepRow(top, step), owner: byId.get(step.agent_span_id ?? "") });
}

/** @type {(rows: Row[], top: Row, steps: Step[], layout: Layout) => void} */
function addTree(rows, top, steps, layout) {
  const children = Map.groupBy(steps, (step) => (layout.others ? step.below : step.agent_span_id));
  /** @type {(above: Row, id?: string) => Row[]} */
  const below = (above, id) => {
    const repeats = Map.groupBy(children.get(id) ?? [], (step) =>
      layout.fold && step.type !== "agent" && !children.has(step.span_id) ? repeatKey(step) : step,
    );
    return [...repeats.values()].map((same) => {
      const row = stepRow(above, same[0]);
      return same.length === 1 ? row : { ...row, key: `fold ${row.key}`, kind: "fold", steps: same };
    });
  };

  const stack = below(top).reverse();
  for (let row; (row = stack.pop());) {
    const above = row;
    const [first] = row.steps;
    if (row.kind === "fold") row.open = layout.isOpen(row.key, false);
    else if (children.has(first.span_id)) row.open = layout.isOpen(row.key, true);
    rows.push(row);
    if (!row.open) continue;
    const next = row.kind === "fold" ? row.steps.map((step) => stepRow(above, step)) : below(row, first.span_id);
    for (const each of next.reverse()) stack.push(each);
  }
}

/** @param {Step} step */
const repeatKey = (step) =>
  step.type === "generation" ? step.type : `${step.type} ${step.server_label} ${step.tool_name ?? step.name}`;

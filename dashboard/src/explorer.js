// Ties the tree, the timeline and the details together: what is open, what is selected, and the keys.

import { Axis, timeOf } from "./axis.js";
import { Details } from "./details.js";
import { Finder } from "./finder.js";
import { useKeys } from "./hooks.js";
import { html, useEffect, useMemo, useState } from "./preact.js";
import { link, replace } from "./route.js";
import { TURN_FAILURE, failureOf, layOut, rowKey } from "./rows.js";
import { useSteps } from "./session-data.js";
import { Toolbar } from "./toolbar.js";
import { Waterfall } from "./waterfall.js";
import { useZoom } from "./zoom.js";

/** A session with no more turns than this starts with all of them open and in view. */
const FEW_TURNS = 4;

/** @param {{ session: string, turns: Turn[], turn: Turn, route: Route, canWrite: boolean }} props */
export function Explorer({ session, turns, turn, route, canWrite }) {
  const [options, setOptions] = useState({ events: false, fold: false, others: false });
  // Only the turns that were there at the start are closed, so one that arrives changes no other.
  const [opened, setOpened] = useState(
    () => new Map(turns.map((each) => [rowKey(each.id), each === turn || turns.length <= FEW_TURNS])),
  );
  const [fold, setFold] = useState("");
  const [visited, setVisited] = useState(turn.id);
  /** @type {(key: string, byDefault: boolean) => boolean} */
  const isOpen = (key, byDefault) => opened.get(key) ?? byDefault;

  const steps = useSteps(
    session,
    turns.filter((each) => each === turn || isOpen(rowKey(each.id), true)),
  );
  const step = steps.get(turn.id)?.find(({ span_id }) => span_id === route.step);
  const rows = useMemo(() => layOut(turns, steps, { ...options, isOpen }), [turns, steps, options, opened]);
  const axis = useMemo(() => new Axis(turns), [turns]);
  const zoom = useZoom(axis.length);
  const selected = useMemo(() => indexOf(rows, fold, turn, step), [rows, fold, turn, step]);
  const row = rows[selected];

  /** @type {import("./row.js").Actions} */
  const actions = {
    select(chosen, within) {
      const shown = within ?? chosen.steps.find(({ outcome }) => outcome === "failed") ?? chosen.steps[0];
      setFold(chosen.kind === "fold" && !within ? chosen.key : "");
      replace({ session, turn: chosen.turn.id, step: shown?.span_id });
    },
    toggle: ({ key, open }) => setOpened(new Map(opened).set(key, !open)),
    zoomTo(chosen) {
      const from = timeOf(chosen.turn, chosen.steps[0]).from;
      zoom.show(axis.place({ from, to: timeOf(chosen.turn, chosen.steps.at(-1)).to }));
    },
  };

  useEffect(() => {
    if (turns.length > FEW_TURNS) zoom.show(axis.place(timeOf(turn)));
  }, []);

  useEffect(() => {
    const known = steps.get(turn.id);
    if (route.step === TURN_FAILURE && known)
      replace({ session, turn: turn.id, step: failureOf(turn, known)?.span_id });
  }, [route, steps]);

  // A link may lead to a step that is hidden or out of view.
  useEffect(() => {
    zoom.reveal(axis.place(timeOf(turn, step)));
    if (!step || selected >= 0) return;
    if (step.type === "other" && !step.activity) setOptions({ ...options, others: true });
    setOpened(new Map([...opened].filter(([key]) => !key.endsWith(` ${turn.id}`))).set(rowKey(turn.id), true));
  }, [turn.id, step?.span_id]);

  /** @param {import("./places.js").Place} place */
  const visit = ({ turn_id, span_id }) => {
    setFold("");
    setVisited(turn_id);
    setOpened(new Map(opened).set(rowKey(turn_id), true));
    replace({ session, turn: turn_id, step: span_id ?? undefined });
  };
  /** @param {number} index */
  const go = (index) => rows[index] && actions.select(rows[index]);
  const toParent = () => go(rows.findLastIndex(({ depth }, index) => index < selected && depth < row.depth));
  /** @param {number} factor */
  const scale = (factor) => {
    const { from, to } = axis.place(timeOf(turn, step));
    const share = ((from + to) / 2 - zoom.view.from) / (zoom.view.to - zoom.view.from);
    zoom.scale(factor, share >= 0 && share <= 1 ? share : 0.5);
  };
  const toSelection = () => row && actions.zoomTo(row);
  useKeys({
    ArrowDown: () => go(selected + 1),
    j: () => go(selected + 1),
    ArrowUp: () => go(selected - 1),
    k: () => go(selected - 1),
    Home: () => go(0),
    End: () => go(rows.length - 1),
    ArrowRight: () => (row?.open === false ? actions.toggle(row) : go(selected + 1)),
    ArrowLeft: () => (row?.open ? actions.toggle(row) : row && toParent()),
    Enter: () => row?.open !== undefined && actions.toggle(row),

    "+": () => scale(2),
    "=": () => scale(2),
    "-": () => scale(0.5),
    0: zoom.fit,
    z: toSelection,
    "[": () => zoom.pan(-0.25),
    "]": () => zoom.pan(0.25),
    Escape: () => (location.hash = link({ query: route.query })),
  });

  const lacksStep = route.step && route.step !== TURN_FAILURE && !step && steps.has(turn.id);
  return html`${lacksStep && html`<p class="problem" role="alert">This turn has no step ${route.step}.</p>`}
    <div class="explorer">
      <div class="tree">
        <${Finder} session=${session} query=${route.query} at=${{ turns, turn, steps: steps.get(turn.id) ?? [], step, go: visit }} />
        <${Toolbar} options=${options} setOptions=${setOptions} scale=${scale} fit=${zoom.fit} toSelection=${toSelection} />
        <${Waterfall} ...${{ session, rows, selected, axis, zoom, actions }} anchor=${JSON.stringify([options, visited, steps.has(visited)])} />
      </div>
      <${Details} key=${rowKey(turn.id, step?.span_id)} ...${{ session, turn, turns, step, canWrite }} steps=${steps.get(turn.id) ?? []} />
    </div>`;
}

/**
 * The row of a step, or else of the fold that has it.
 *
 * @param {Row[]} rows
 * @param {string} fold The key of a fold that was itself selected.
 * @param {Turn} turn
 * @param {Step} [step]
 */
function indexOf(rows, fold, turn, step) {
  if (!step) return rows.findIndex(({ key }) => key === rowKey(turn.id));
  const chosen = rows.findIndex(({ key, steps }) => key === fold && steps.includes(step));
  return chosen >= 0 ? chosen : rows.findLastIndex(({ steps }) => steps.includes(step));
}

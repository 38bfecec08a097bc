// Ties the tree, the timeline and the details together: what is open, what is selected, and the keys.

import { Axis, timeOf } from "./axis.js";
import { Details } from "./details.js";
import { useKeys } from "./hooks.js";
import { html, useEffect, useMemo, useState } from "./preact.js";
import { link, replace } from "./route.js";
import { FIRST_FAILURE, firstFailure, layOut, rowKey } from "./rows.js";
import { useSteps } from "./session-data.js";
import { Toolbar } from "./toolbar.js";
import { Waterfall } from "./waterfall.js";
import { useZoom } from "./zoom.js";

/** A session with no more turns than this starts with all of them open and in view. */
const FEW_TURNS = 4;

/** @param {{ session: string, turns: Turn[], route: Route, canWrite: boolean }} props */
export function Explorer({ session, turns, route, canWrite }) {
  const turn = turns.find(({ id }) => id === route.turn) ?? turns[turns.length - 1];
  const [options, setOptions] = useState({ events: false, fold: false, others: false });
  const [opened, setOpened] = useState(() => new Map([[rowKey(turn.id), true]]));
  const [fold, setFold] = useState("");
  /** @type {(key: string, byDefault: boolean) => boolean} */
  const isOpen = (key, byDefault) =>
    opened.get(key) ?? (byDefault || (key.startsWith(" ") && turns.length <= FEW_TURNS));

  const steps = useSteps(
    session,
    turns.filter((each) => each === turn || isOpen(rowKey(each.id), false)),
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
      setFold(chosen.kind === "fold" && !within ? chosen.key : "");
      replace({ session, turn: chosen.turn.id, step: (within ?? chosen.steps[0])?.span_id });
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
    if (route.step === FIRST_FAILURE && known) replace({ session, turn: turn.id, step: firstFailure(known)?.span_id });
  }, [route, steps]);

  // A link may lead to a step that is hidden or out of view.
  useEffect(() => {
    zoom.reveal(axis.place(timeOf(turn, step)));
    if (!step || selected >= 0) return;
    if (step.type === "other" && !step.activity) setOptions({ ...options, others: true });
    setOpened(new Map([...opened].filter(([key]) => !key.endsWith(` ${turn.id}`))).set(rowKey(turn.id), true));
  }, [turn.id, step?.span_id]);

  const failing = turns.find(({ turngate }) => turngate.errors > 0);
  const toFailure = () => {
    setFold("");
    if (failing) replace({ session, turn: failing.id, step: FIRST_FAILURE });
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
    e: toFailure,
    "+": () => scale(2),
    "=": () => scale(2),
    "-": () => scale(0.5),
    0: zoom.fit,
    z: toSelection,
    "[": () => zoom.pan(-0.25),
    "]": () => zoom.pan(0.25),
    Escape: () => (location.hash = link({})),
  });

  return html`<div class="explorer">
    <div class="tree">
      <${Toolbar}
        options=${options}
        setOptions=${setOptions}
        toFailure=${failing && toFailure}
        scale=${scale}
        fit=${zoom.fit}
        toSelection=${toSelection}
      />
      <${Waterfall} rows=${rows} selected=${selected} axis=${axis} zoom=${zoom} actions=${actions} />
    </div>
    <${Details}
      key=${rowKey(turn.id, step?.span_id)}
      session=${session}
      turn=${turn}
      number=${turns.indexOf(turn) + 1}
      step=${step}
      steps=${steps.get(turn.id) ?? []}
      canWrite=${canWrite}
    />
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

// The turns or steps that a search within a session has found, and how to step through them.

import { ApiError, get } from "./api.js";
import { count } from "./format.js";
import { LIVE_MS, useSettled } from "./hooks.js";
import { html, useEffect, useRef, useState } from "./preact.js";

/** @typedef {{ turn_id: string, span_id: string | null }} Place */

/** @typedef {{ turns: Turn[], turn: Turn, steps: Step[], step?: Step, go: (place: Place) => void }} Position What is selected, and how to change that. */

/**
 * @typedef {object} Walk
 * @property {Place[]} places In the session's order.
 * @property {boolean} done Whether the whole session has been read.
 * @property {Error} [error]
 * @property {number} index Of the selection among the places, or -1.
 * @property {(by: 1 | -1) => void} step
 */

/** @type {(path: string, signal: AbortSignal) => Promise<any>} A failure that may pass is waited out. */
async function getWhenUp(path, signal) {
  for (;;) {
    try {
      return await get(path, signal);
    } catch (error) {
      if (signal.aborted || (error instanceof ApiError && error.status < 500)) throw error;
      await new Promise((resolve) => setTimeout(resolve, LIVE_MS));
    }
  }
}

/**
 * Reads every page of a list of places, and shows them as they come.
 *
 * @param {string | null} path
 * @param {unknown} version When this changes, the list is read again, and the old one stays until that is done.
 * @returns {{ places: Place[], done: boolean, error?: Error }}
 */
function usePlaces(path, version) {
  const [state, setState] = useState(
    /** @type {{ path?: string, places: Place[], done: boolean, error?: Error, version?: unknown }} */ ({
      places: [],
      done: false,
    }),
  );
  const isCurrent = state.path === path;
  // A session that keeps growing must not keep the first reading from ending.
  const wanted = isCurrent && state.done ? version : undefined;
  useSettled(
    async (signal) => {
      if (path === null || (isCurrent && state.done && state.version === version)) return;
      /** @type {Place[]} */
      let places = [];
      try {
        for (let after = ""; after !== null;) {
          const page = await getWhenUp(`${path}&after=${encodeURIComponent(after)}`, signal);
          [places, after] = [places.concat(page.data), page.next];
          if (after === null || wanted === undefined) setState({ path, places, done: after === null, version });
        }
      } catch (error) {
        if (!signal.aborted) setState({ path, places, done: true, version, error: /** @type {Error} */ (error) });
      }
    },
    [path, wanted],
  );
  return isCurrent ? state : { places: [], done: path === null };
}

/**
 * @param {string | null} path
 * @param {unknown} version
 * @param {Position} at
 * @param {boolean} [ofTurns] Whether each place stands for its whole turn.
 * @returns {Walk}
 */
export function useWalk(path, version, { turns, turn, steps, step, go }, ofTurns = false) {
  const found = usePlaces(path, version);
  const numbers = new Map(turns.map(({ id }, number) => [id, number]));
  /** @param {Place} place */
  const numberOf = ({ turn_id }) => numbers.get(turn_id) ?? turns.length;
  const places = ofTurns ? found.places.toSorted((a, b) => numberOf(a) - numberOf(b)) : found.places;
  const index = places.findIndex((place) => place.turn_id === turn.id && (ofTurns || place.span_id === step?.span_id));
  // A key that is pressed before the first places have come takes effect when they do.
  const early = useRef(/** @type {{ path: string | null, by: 1 | -1 } | null} */ (null));
  useEffect(() => {
    if (places.length > 0 && early.current?.path === path) move(early.current.by);
  }, [places.length > 0]);
  /** @param {1 | -1} by */
  const move = (by) => {
    early.current = places.length === 0 && !found.done ? { path, by } : null;
    const passed = new Set(
      steps.filter((each) => step && each.offset_ms < step.offset_ms).map(({ span_id }) => span_id),
    );
    const ahead = places.findIndex((place) =>
      place.turn_id === turn.id ? !passed.has(place.span_id ?? "") : numberOf(place) > turns.indexOf(turn),
    );
    const next = index >= 0 ? index + by : Math.max(ahead, 0) - Number(by < 0);
    if (places.length > 0) go(places[(next + places.length) % places.length]);
  };
  return { ...found, places, index, step: move };
}

/** @param {{ walk: Walk, noun: string, plural: string, kind?: string }} props */
export function Stepper({ walk: { places, done, error, index, step }, noun, plural, kind = "" }) {
  const total = `${count(places.length)}${done ? "" : "+"}`;
  const text =
    places.length === 0
      ? done
        ? `No ${plural}`
        : "Searching…"
      : `${index < 0 ? "" : `${count(index + 1)} of `}${total} ${total === "1" ? noun : plural}`;
  return html`<span class="stepper">
    <span class=${error ? "bad" : kind} role="status">${error?.message ?? text}</span>
    <span class="group">
      <button aria-label="Previous ${noun}" disabled=${places.length === 0} onClick=${() => step(-1)}>‹</button>
      <button aria-label="Next ${noun}" disabled=${places.length === 0} onClick=${() => step(1)}>›</button>
    </span>
  </span>`;
}

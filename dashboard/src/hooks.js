import { ApiError, get } from "./api.js";
import { useEffect, useLayoutEffect, useRef, useState } from "./preact.js";

export const LIVE_MS = 1500;

/** A read that may be large is repeated no sooner than this many times what it took. */
const REST_FACTOR = 8;

/** A live read that takes longer than this is shown as a gateway that does not answer. */
const SILENCE_MS = 8000;

const TYPING_MS = 200;

/**
 * Loads a path, and again every so often while the tab is visible. Failures that may pass are retried.
 *
 * @template T
 * @param {string | null} path
 * @param {number} [everyMs] 0 for once
 * @param {boolean} [mayBeLarge]
 * @returns {{ data?: T, error?: Error, stale: boolean }} When stale, it is still the path before's.
 */
export function useApi(path, everyMs = 0, mayBeLarge = false) {
  const [state, setState] = useState(/** @type {{ path?: string, data?: T, error?: Error }} */ ({}));
  useEffect(() => {
    if (path === null) return;
    const stop = new AbortController();
    let timer = 0;
    /** @param {Error} error What was read before stays, unless the key may no longer read it. */
    const fail = (error) => {
      const denied = error instanceof ApiError && [401, 403].includes(error.status);
      setState((before) => ({ path, data: before.path === path && !denied ? before.data : undefined, error }));
    };
    const load = async (first = false) => {
      const began = Date.now();
      let again = everyMs;
      if (everyMs === LIVE_MS && !mayBeLarge) timer = setTimeout(fail, SILENCE_MS, new Error());
      try {
        if (first || !document.hidden) setState({ path, data: await get(path, stop.signal) });
        if (mayBeLarge) again = Math.max(again, REST_FACTOR * (Date.now() - began));
      } catch (error) {
        if (stop.signal.aborted) return;
        again ||= error instanceof ApiError && error.status < 500 ? 0 : LIVE_MS;
        fail(/** @type {Error} */ (error));
      }
      clearTimeout(timer);
      if (again && !stop.signal.aborted) timer = setTimeout(load, again);
    };
    load(true);
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [path, everyMs]);
  return { ...state, stale: state.path !== path };
}

/**
 * Runs a load once its inputs have rested for a moment, and abandons it when they change.
 *
 * @param {(signal: AbortSignal) => void} load
 * @param {unknown[]} inputs
 */
export function useSettled(load, inputs) {
  useEffect(() => {
    const stop = new AbortController();
    const timer = setTimeout(load, TYPING_MS, stop.signal);
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, inputs);
}

/** @param {KeyboardEvent} event Whether an input method is using the key. Safari says so only by the key's code. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/** @param {Record<string, () => void>} actions By key. They rest while the user types in a field. */
export function useKeys(actions) {
  const latest = useRef(actions);
  latest.current = actions;
  useLayoutEffect(() => {
    /** @param {KeyboardEvent} event */
    const press = (event) => {
      const target = /** @type {Element} */ (event.target);
      const busy = target.matches(
        event.key === "Enter" ? "input, select, button, a, summary" : "input:not([type=checkbox]), select",
      );
      const action = latest.current[event.key];
      if (action && !busy && !event.ctrlKey && !event.metaKey && !event.altKey) {
        event.preventDefault();
        action();
      }
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}

/**
 * The size of an element, as it changes.
 *
 * @param {{ current: Element | null }} element
 */
export function useSize(element) {
  const [size, setSize] = useState({ width: 0, height: 0 });
  useEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize(contentRect));
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return size;
}

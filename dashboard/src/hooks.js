import { ApiError, get } from "./api.js";
import { useEffect, useLayoutEffect, useRef, useState } from "./preact.js";

export const LIVE_MS = 1500;

/**
 * Loads a path, and again every so often while the tab is visible. Failures that may pass are retried.
 *
 * @template T
 * @param {string | null} path
 * @param {number} [everyMs] 0 for once
 * @returns {{ data?: T, error?: Error, stale: boolean }} When stale, it is still the path before's.
 */
export function useApi(path, everyMs = 0) {
  const [state, setState] = useState(/** @type {{ path?: string, data?: T, error?: Error }} */ ({}));
  useEffect(() => {
    if (path === null) return;
    const stop = new AbortController();
    let timer = 0;
    const load = async (first = false) => {
      let again = everyMs;
      try {
        if (first || !document.hidden) setState({ path, data: await get(path, stop.signal) });
      } catch (error) {
        if (stop.signal.aborted) return;
        const final = error instanceof ApiError && error.status < 500;
        again ||= final ? 0 : LIVE_MS;
        setState((before) => ({
          path,
          data: before.path === path && !final ? before.data : undefined,
          error: /** @type {Error} */ (error),
        }));
      }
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

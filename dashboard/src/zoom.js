import { useState } from "./preact.js";

const LEAST_MS = 0.5;

/** @typedef {ReturnType<typeof useZoom>} Zoom */

/** @param {number} length Of the axis. Until the user zooms, the view grows with it. */
export function useZoom(length) {
  const [chosen, setChosen] = useState(/** @type {Stretch | null} */ (null));
  const whole = { from: 0, to: length };
  const view = chosen ?? whole;

  /** @param {(before: Stretch, width: number) => [from: number, width: number]} change */
  const move = (change) =>
    setChosen((before) => {
      const now = before ?? whole;
      const [start, wanted] = change(now, now.to - now.from);
      const width = Math.max(wanted, LEAST_MS);
      const from = Math.min(Math.max(start, 0), length - width);
      return width >= length ? null : { from, to: from + width };
    });

  return {
    view,
    fit: () => setChosen(null),
    /** @type {(factor: number, share?: number) => void} The point at this share of the view stays put. */
    scale: (factor, share = 0.5) =>
      move(({ from }, width) => {
        const next = Math.max(width / factor, LEAST_MS);
        return [from + (width - next) * share, next];
      }),
    /** @param {number} share */
    pan: (share) => move(({ from }, width) => [from + width * share, width]),
    /** @param {Stretch} stretch */
    show: ({ from, to }) => {
      const margin = Math.max((to - from) * 0.15, 1);
      move(() => [from - margin, to - from + 2 * margin]);
    },
    /** @param {Stretch} stretch Pans to it only if none of it can be seen. */
    reveal: ({ from, to }) =>
      move((now, width) => [to < now.from || from > now.to ? from - width * 0.1 : now.from, width]),
  };
}

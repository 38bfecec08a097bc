// The tree with its timeline. Only the rows in sight are in the page.

import { duration } from "./format.js";
import { useSize } from "./hooks.js";
import { html, useLayoutEffect, useRef, useState } from "./preact.js";
import { RowView, position } from "./row.js";
import { usePreviews } from "./session-data.js";

/** As in session.css. */
const ROW_PIXELS = 28;
const SPARE_ROWS = 8;

/**
 * @typedef {object} Props
 * @property {string} session
 * @property {Row[]} rows
 * @property {string} anchor When this changes, the selected row is brought to the upper part of the view.
 * @property {number} selected The index of the selected row, or -1.
 * @property {import("./axis.js").Axis} axis
 * @property {import("./zoom.js").Zoom} zoom
 * @property {import("./row.js").Actions} actions
 */

/** @param {Props} props */
export function Waterfall({ session, rows, anchor, selected, axis, zoom, actions }) {
  const scroller = useRef(/** @type {HTMLElement | null} */ (null));
  const ruler = useRef(/** @type {HTMLElement | null} */ (null));
  const [top, setTop] = useState(0);
  const { height } = useSize(scroller);
  const { width } = useSize(ruler);
  const gestures = useGestures(ruler, zoom);

  const anchored = useRef("");
  useLayoutEffect(() => {
    const element = scroller.current;
    const y = selected * ROW_PIXELS;
    if (!element || selected < 0) return;
    const least = y + 2 * ROW_PIXELS - element.clientHeight;
    const far = y < element.scrollTop - ROW_PIXELS || least > element.scrollTop + ROW_PIXELS;
    const above = rows[selected].kind === "turn" ? ROW_PIXELS : element.clientHeight / 3;
    element.scrollTop =
      far || anchored.current !== anchor ? y - above : Math.min(y, Math.max(element.scrollTop, least));
    anchored.current = anchor;
    setTop(element.scrollTop);
  }, [rows[selected]?.key, anchor]);

  const first = Math.max(0, Math.floor(top / ROW_PIXELS) - SPARE_ROWS);
  const inSight = rows.slice(first, first + Math.ceil(height / ROW_PIXELS) + 2 * SPARE_ROWS);
  const previews = usePreviews(session, inSight);
  const { ticks, gaps, every } = axis.marks(zoom.view, width);
  /** @param {number} at */
  const line = (at) => ({ left: position({ from: at, to: at }, zoom.view).left });
  /** @param {number} ms Closely spaced ticks need more digits than a duration has. */
  const label = (ms) =>
    every < 1000 && ms >= 1000
      ? `${Number((ms / 1000).toFixed(4))} s`
      : ms >= 60_000 && (every >= 60_000 || ms < 3_600_000)
        ? duration(ms).replace(/ 0.$/, "")
        : ms >= 1000
          ? `${ms / 1000} s`
          : ms && `${Number(ms.toFixed(2))} ms`;

  return html`<div
    class="waterfall"
    ref=${scroller}
    onScroll=${() => setTop(scroller.current?.scrollTop ?? 0)}
    ...${gestures}
  >
    <div class="row heading">
      <span>Step</span><span class="number">Tokens</span><span class="number">Duration</span>
      <div class="lane ruler" ref=${ruler}>
        ${ticks.map(({ at, ms }) => html`<span class="tick" style=${line(at)}>${label(ms)}</span>`)}
        ${gaps.map((gap) => html`<span class="gap" style=${position(gap, zoom.view)} title="Idle for ${duration(gap.ms)}">⋯</span>`)}
      </div>
    </div>
    <div
      class="rows"
      role="tree"
      aria-label="Turns and steps"
      tabindex="0"
      aria-activedescendant=${selected < 0 ? null : "selected-row"}
      style=${{ height: `${rows.length * ROW_PIXELS}px` }}
    >
      <div class="row grid" aria-hidden="true">
        <div class="lane">
          ${ticks.map(({ at }) => html`<span class="tick" style=${line(at)} />`)}
          ${gaps.map((gap) => html`<span class="gap" style=${position(gap, zoom.view)} />`)}
        </div>
      </div>
      <div style=${{ transform: `translateY(${first * ROW_PIXELS}px)` }}>
        ${inSight.map((row, index) => html`<${RowView} key=${row.key} row=${row} preview=${previews.get(row.key)} selected=${first + index === selected} axis=${axis} view=${zoom.view} actions=${actions} />`)}
      </div>
    </div>
  </div>`;
}

/**
 * Over the timeline: pinch or Ctrl and the wheel zoom; dragging and sideways scrolling pan.
 *
 * @param {{ current: HTMLElement | null }} ruler
 * @param {import("./zoom.js").Zoom} zoom
 */
function useGestures(ruler, zoom) {
  const drag = useRef({ x: NaN, moved: 0 });
  /** @param {MouseEvent} event */
  const share = ({ clientX }) => {
    const { left, width } = /** @type {HTMLElement} */ (ruler.current).getBoundingClientRect();
    return (clientX - left) / width;
  };
  return {
    /** @param {WheelEvent} event */
    onWheel(event) {
      const zooms = event.ctrlKey || event.metaKey;
      const sideways = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;
      if (share(event) < 0 || !(zooms || Math.abs(sideways) >= Math.abs(event.deltaY))) return;
      event.preventDefault();
      if (zooms) zoom.scale(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 100), share(event));
      else zoom.pan(sideways / 600);
    },
    /** @param {PointerEvent} event */
    onPointerDown(event) {
      drag.current = { x: share(event) < 0 ? NaN : share(event), moved: 0 };
    },
    /** @param {PointerEvent} event */
    onPointerMove(event) {
      const { x, moved } = drag.current;
      if (event.buttons !== 1 || Number.isNaN(x)) return;
      drag.current = { x: share(event), moved: moved + Math.abs(x - share(event)) };
      zoom.pan(x - share(event));
    },
    /** @param {MouseEvent} event The end of a drag selects nothing. */
    onClickCapture(event) {
      if (drag.current.moved > 0.01) event.stopPropagation();
    },
  };
}

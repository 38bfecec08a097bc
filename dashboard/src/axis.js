// The timeline's axis: time within turns at full length, and the idle time between them cut short.

/** One idle gap takes at most the first share of the working time, and all together the second. */
const GAP_SHARE = 0.06;
const GAPS_SHARE = 0.25;

/** @typedef {Stretch & { at: number }} Busy A stretch of work, and where on the axis it begins. */

/**
 * @param {Turn} turn
 * @param {Step} [step]
 * @returns {Stretch}
 */
export function timeOf(turn, step) {
  const from = turn.turngate.start_ms + (step?.offset_ms ?? 0);
  return { from, to: from + (step ?? turn.turngate).duration_ms };
}

export class Axis {
  /** @param {Turn[]} turns */
  constructor(turns) {
    /** @type {Busy[]} */
    this.busy = [];
    for (const { from, to } of turns.map((turn) => timeOf(turn)).sort((a, b) => a.from - b.from)) {
      const last = this.busy.at(-1);
      // A turn's duration is rounded down to the millisecond.
      if (last && from <= last.to) last.to = Math.max(last.to, to + 1);
      else this.busy.push({ from, to: to + 1, at: 0 });
    }
    const working = this.busy.reduce((sum, { from, to }) => sum + to - from, 0);
    const longestGap = working * Math.min(GAP_SHARE, GAPS_SHARE / this.busy.length);
    this.length = 0;
    this.busy.forEach((each, index) => {
      each.at = this.length + (index && Math.min(each.from - this.busy[index - 1].to, longestGap));
      this.length = each.at + each.to - each.from;
    });
    this.length ||= 1;
  }

  /**
   * @param {Stretch} time Within one turn.
   * @returns {Stretch}
   */
  place({ from, to }) {
    let [low, high] = [0, this.busy.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (this.busy[middle].from <= from) low = middle;
      else high = middle - 1;
    }
    const shift = this.busy[low].at - this.busy[low].from;
    return { from: from + shift, to: to + shift };
  }

  /**
   * What the ruler shows: ticks that count from the start of each stretch of work, and the gaps.
   *
   * @param {Stretch} view
   * @param {number} pixels
   */
  marks(view, pixels) {
    const perPixel = (view.to - view.from) / Math.max(pixels, 1);
    const every = roundStep(perPixel * 64);
    /** @type {{ at: number, ms: number }[]} */
    const ticks = [];
    /** @type {(Stretch & { ms: number })[]} */
    const gaps = [];
    this.busy.forEach(({ from, to, at }, index) => {
      const end = at + to - from;
      const last = Math.min(end, view.to) - perPixel * 36;
      for (let n = Math.max(0, Math.ceil((view.from - at) / every)); at + n * every < last; n++) {
        ticks.push({ at: at + n * every, ms: n * every });
      }
      const next = this.busy[index + 1];
      if (next && next.at > view.from && end < view.to && next.at - end > perPixel * 2) {
        gaps.push({ from: end, to: next.at, ms: next.from - to });
      }
    });
    return { ticks, gaps, every };
  }
}

/** @param {number} ms */
function roundStep(ms) {
  const unit = ms > 50_000 ? 60_000 : 1;
  const power = unit * 10 ** Math.floor(Math.log10(ms / unit));
  return Math.max(unit === 1 ? 0 : unit, power * ([1, 2, 5].find((times) => times * power >= ms) ?? 10));
}

// One small chart over time. Each point leads somewhere.

import { moment } from "./format.js";
import { html } from "./preact.js";

const HEIGHT = 100;

/**
 * @typedef {object} Props
 * @property {string} heading
 * @property {Html} figure For the whole range.
 * @property {Overview} overview
 * @property {[string, (point: Sums) => number | null][]} series Drawn in front of each other, so the greatest first.
 * @property {(value: number) => string} format
 * @property {(from: number, until: number) => string} linkTo
 */

/** @param {Props} props */
export function Plot({ heading, figure, overview: { from_ms, until_ms, points }, series, format, linkTo }) {
  const most = Math.max(0, ...series.flatMap(([, value]) => points.map((point) => value(point) ?? 0)));
  /** @type {(point: Sums, index: number) => Html} */
  const column = (point, index) => {
    const from = point.from_ms;
    const known = series.flatMap(([name, read], rank) => {
      const value = read(point);
      return value === null ? [] : [{ name, rank, value }];
    });
    const label = [moment(from), ...known.map(({ name, value }) => `${name}: ${format(value)}`)].join("\n");
    const bars = known.map(
      ({ rank, value }) =>
        html`<i class="series-${rank}" style=${{ height: `${value && (HEIGHT * value) / most}%` }} />`,
    );
    return point.count > 0
      ? html`<a href=${linkTo(from, points[index + 1]?.from_ms ?? until_ms)} title=${label} aria-label=${label}>${bars}</a>`
      : html`<span>${bars}</span>`;
  };
  return html`<figure class="card plot" aria-label=${heading}>
    <figcaption>
      <span class="muted">${heading}</span><b>${figure}</b>
      <small>${series.length > 1 && series.map(([name], rank) => html`<span><i class="series-${rank}" />${name}</span>`)}</small>
    </figcaption>
    <small>${most > 0 ? format(most) : "\u00a0"}</small>
    <div class="columns">${points.map(column)}</div>
    <small class="ends"><span>${moment(from_ms)}</span><span>${moment(until_ms)}</span></small>
  </figure>`;
}

// Where time and money go: plots over time, and the busiest names.

import { amount, cost, count, duration } from "./format.js";
import { useApi } from "./hooks.js";
import { Plot } from "./plot.js";
import { html, useMemo } from "./preact.js";
import { link } from "./route.js";
import { Problem } from "./widgets.js";

const REFRESH_MS = 10_000;
const HOUR_MS = 3_600_000;
/** @type {Record<string, string>} */
const BY = { agent: "Agent", model: "Model", tool: "Tool", mcp_server: "MCP server" };
/** @type {Record<string, number>} */
const HOURS = { "1h": 1, "6h": 6, "24h": 24, "7d": 168, "30d": 720, "1y": 8760 };

/** @param {Sums} sums */
const tokens = ({ input_tokens, output_tokens }) =>
  input_tokens === null ? null : input_tokens + (output_tokens ?? 0);
/** @param {Sums} sums */
const failureRate = (sums) => (sums.count ? sums.failed / sums.count : null);
/** @param {number | null} share */
const percent = (share) => (share === null ? "unknown" : `${Number((100 * share).toPrecision(3))}%`);
/** @param {number | null} ms Percentiles are good to a tenth, so they get two digits. */
const about = (ms) => (ms === null ? "unknown" : duration(Number(ms.toPrecision(2))));

/** @param {{ route: Route }} props */
export function OverviewPage({ route: { query } }) {
  const by = Object.hasOwn(BY, query.by) ? query.by : "agent";
  const range = Object.hasOwn(HOURS, query.range) ? query.range : "24h";
  const { name } = query;
  const minute = Math.floor(Date.now() / 60_000);
  const path = useMemo(() => {
    const search = new URLSearchParams({ by, range_ms: String(HOURS[range] * HOUR_MS), until_ms: String(Date.now()) });
    return `v1/dashboard/overview?${search}${name ? `&name=${encodeURIComponent(name)}` : ""}`;
  }, [by, range, name, minute]);
  /** @type {{ data?: Overview, error?: Error }} */
  const { data, error } = useApi(path, REFRESH_MS);
  document.title = "Overview · Turngate";

  /** @param {Route["query"]} change */
  const view = (change) => link({ page: "overview", query: { by, range, name, ...change } });
  /** @type {(label: string, chosen: boolean, change: Route["query"]) => Html} */
  const choice = (label, chosen, change) =>
    html`<button aria-pressed=${chosen} onClick=${() => (location.hash = view(change))}>${label}</button>`;
  return html`<main class="page wide">
    <div class="filters">
      ${Object.entries(BY).map(([each, label]) => choice(label, each === by, { by: each, name: "" }))}
      ${name && html`<span class="tag">${name}</span><a href=${view({ name: "" })}>Show all</a>`}
      <span class="spacer" />
      ${Object.keys(HOURS).map((each) => choice(each, each === range, { range: each }))}
    </div>
    <${Problem} error=${error} />
    ${data && html`<${Plots} overview=${data} by=${by} name=${name} /><${Names} overview=${data} by=${by} view=${view} />`}
  </main>`;
}

/** @type {(by: string, name: string | undefined, from: number, until: number, more?: Route["query"]) => string} */
const sessions = (by, name, from, until, more) =>
  link({ query: { [by]: name ?? "", from_ms: String(from), until_ms: String(until), ...more } });

/** @param {{ overview: Overview, by: string, name?: string }} props */
function Plots({ overview, by, name }) {
  const { total } = overview;
  /** @type {(heading: string, figure: string, format: (value: number) => string, series: import("./plot.js").Props["series"], more?: Route["query"]) => Html} */
  const plot = (heading, figure, format, series, more) =>
    html`<${Plot} ...${{ heading, figure, format, series, overview }}
      linkTo=${(/** @type {number} */ from, /** @type {number} */ until) => sessions(by, name, from, until, more)} />`;
  const unit = by === "agent" ? "Turns" : "Calls";
  const spends = by === "agent" || by === "model";
  return html`<div class="plots">
    ${plot(unit, count(total.count), count, [[unit, (point) => point.count]])}
    ${plot("Failure rate", percent(failureRate(total)), percent, [["Failed", failureRate]], by === "agent" ? { status: "failed" } : {})}
    ${plot("Latency", `p95 ${about(total.p95_ms)}`, about, [
      ["p99", (point) => point.p99_ms],
      ["p95", (point) => point.p95_ms],
      ["p50", (point) => point.p50_ms],
    ])}
    ${
      spends &&
      plot("Tokens", count(tokens(total)), count, [
        ["All", tokens],
        ["Output", (point) => point.output_tokens],
      ])
    }
    ${spends && plot("Cost", cost(total), amount, [["Cost", (point) => point.cost]])}
  </div>`;
}

/** @param {{ overview: Overview, by: string, view: (change: Route["query"]) => string }} props */
function Names({ overview: { names, from_ms, step_ms, points }, by, view }) {
  if (names.length === 0) return html`<p class="card muted">Nothing in this range.</p>`;
  const spends = by === "agent" || by === "model";
  const headings = [
    by === "agent" ? "Turns" : "Calls",
    "Failed",
    "p50",
    "p95",
    "p99",
    ...(spends ? ["Tokens", "Cost"] : []),
  ];
  /** @param {Sums} sums */
  const cells = (sums) =>
    [
      count(sums.count),
      percent(failureRate(sums)),
      ...[sums.p50_ms, sums.p95_ms, sums.p99_ms].map(about),
      count(tokens(sums)),
      cost(sums),
    ].slice(0, headings.length);
  return html`<section class="card">
    <table>
      <tr><th>${BY[by]}</th>${headings.map((each) => html`<th class="number">${each}</th>`)}<th /></tr>
      ${names.map(
        (sums) => html`<tr>
          <td><a href=${view({ name: sums.name })}>${sums.name}</a></td>
          ${cells(sums).map((each) => html`<td class="number">${each}</td>`)}
          <td class="number"><a href=${sessions(by, sums.name, from_ms, from_ms + points.length * step_ms)}>Sessions →</a></td>
        </tr>`,
      )}
    </table>
  </section>`;
}

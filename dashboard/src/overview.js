// Where time and money go: plots over time, and a table of every name.

import { amount, cost, count, duration, moment, percent } from "./format.js";
import { useApi } from "./hooks.js";
import { Plot } from "./plot.js";
import { html, useMemo, useRef } from "./preact.js";
import { link } from "./route.js";
import { UsageTable, sessionsLink } from "./usage-table.js";
import { Problem } from "./widgets.js";

const REFRESH_MS = 10_000;
const HOUR_MS = 3_600_000;
/** @type {Record<string, string>} */
const BY = { agent: "Agent", model: "Model", tool: "Tool", mcp_server: "MCP server" };
/** @type {Record<string, number>} */
const HOURS = { "1h": 1, "6h": 6, "24h": 24, "7d": 168, "30d": 720, "1y": 8760 };
const YESTERDAY = "yesterday";

/** @param {Sums} sums */
const tokens = ({ input_tokens, output_tokens }) =>
  input_tokens === null ? null : input_tokens + (output_tokens ?? 0);
/** @param {Sums} sums */
const failureRate = (sums) => (sums.count ? sums.failed / sums.count : null);
/** @param {number | null} ms Percentiles are good to a tenth, so they get two digits. */
const about = (ms) => (ms === null ? "unknown" : duration(Number(ms.toPrecision(2))));

/** @param {number} daysAgo Returns that day in the browser's time zone, as 2027-03-02. */
function localDate(daysAgo) {
  const now = new Date();
  return new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - daysAgo)).toISOString().slice(0, 10);
}

/**
 * @param {Route["query"]} query
 * @returns {Record<string, string>} The API's parameters for the chosen range.
 */
function rangeOf({ range, from, to }) {
  if (range === YESTERDAY) return { from: localDate(1), to: localDate(1) };
  if (from || to) return { from: from || to, to: to || localDate(0) };
  return { range_ms: String(HOURS[range] * HOUR_MS), until_ms: String(Date.now()) };
}

/** @param {{ route: Route }} props */
export function OverviewPage({ route }) {
  const { by: given = "", range: chosen, from, to } = route.query;
  const by = Object.hasOwn(BY, given) || given.startsWith("metadata.") ? given : "agent";
  const range = from || to ? "" : Object.hasOwn(HOURS, chosen) || chosen === YESTERDAY ? chosen : "24h";
  const query = { ...route.query, by, range };
  document.title = "Overview · Turngate";

  /** @param {Route["query"]} change */
  const view = (change) => link({ page: "overview", query: { ...query, after: "", ...change } });
  return html`<main class="page wide">
    <${Choices} query=${query} view=${view} />
    <${Report} key=${[by, range, from, to].join()} query=${query} view=${view} />
  </main>`;
}

/** @param {{ query: Route["query"], view: (change: Route["query"]) => string }} props It serves one grouping and range. */
function Report({ query, view }) {
  const { by, name, range, sort, order, after } = query;
  const minute = Math.floor(Date.now() / 60_000);
  const asked = useMemo(() => rangeOf(query), [minute]);
  const time_zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  /** @type {{ data?: Overview, error?: Error, stale: boolean }} */
  const { data, error, stale } = useApi(
    `v1/dashboard/overview?${new URLSearchParams({ by, name: name ?? "", time_zone, ...asked })}`,
    REFRESH_MS,
  );
  // The plots keep the name that they were loaded for until the next ones have come.
  const plotted = useRef(name);
  if (!stale) plotted.current = name;
  if (!data) return error ? html`<${Problem} error=${error} />` : html`<p class="muted">Loading…</p>`;

  const isPast = data.until_ms < Number(asked.until_ms) - 60_000;
  const label = BY[by] ?? by.replace("metadata.", "");
  return html`<${Problem} error=${error} />
    ${isPast && html`<p class="card notice" role="status">The last ${range} has few or no turns, so this is the ${range} up to ${moment(data.until_ms)}, which ends with the latest turn.</p>`}
    <${Plots} overview=${data} by=${by} name=${plotted.current} stale=${plotted.current !== name} />
    <${UsageTable} key=${[sort, order, after].join()} ...${{ query, view, label }} range=${data} />`;
}

/** @param {{ query: Route["query"], view: (change: Route["query"]) => string }} props */
function Choices({ query: { by, name, range, from, to }, view }) {
  /** @type {{ data?: { metadata_keys: string[] } }} */
  const { data: known } = useApi("v1/dashboard/filters");
  /** @param {Route["query"]} change */
  const go = (change) => (location.hash = view(change));
  /** @param {string} each */
  const group = (each) => go({ by: each, name: "", sort: "", order: "" });
  /** @type {(label: string, chosen: boolean, choose: () => void) => Html} */
  const choice = (label, chosen, choose) => html`<button aria-pressed=${chosen} onClick=${choose}>${label}</button>`;
  /** @type {(label: string, end: string, day?: string) => Html} */
  const date = (label, end, day) =>
    html`<input type="date" aria-label=${label} title=${label} value=${day ?? ""}
      onChange=${(/** @type {{ target: HTMLInputElement }} */ { target }) => go({ range: "", [end]: target.value })} />`;
  return html`<div class="filters">
    ${Object.entries(BY).map(([each, label]) => choice(label, each === by, () => group(each)))}
    <input list="metadata-keys" aria-label="Metadata key" placeholder="Metadata key" key=${by} defaultValue=${BY[by] ? "" : by.replace("metadata.", "")}
      onChange=${(/** @type {{ target: HTMLInputElement }} */ { target }) => group(target.value && `metadata.${target.value}`)} />
    <datalist id="metadata-keys">${known?.metadata_keys.map((each) => html`<option value=${each} />`)}</datalist>
    ${name && html`<span class="tag">${name}</span><a href=${view({ name: "" })}>Show all</a>`}
    <span class="spacer" />
    ${[...Object.keys(HOURS), YESTERDAY].map((each) => choice(each, each === range, () => go({ range: each, from: "", to: "" })))}
    ${date("From", "from", from)} ${date("To", "to", to)}
  </div>`;
}

/** @param {{ overview: Overview, by: string, name?: string, stale: boolean }} props */
function Plots({ overview, by, name, stale }) {
  const { total } = overview;
  /** @type {(heading: string, figure: string, format: (value: number) => string, series: import("./plot.js").Props["series"], more?: Route["query"]) => Html} */
  const plot = (heading, figure, format, series, more) =>
    html`<${Plot} ...${{ heading, figure, format, series, overview }}
      linkTo=${(/** @type {number} */ from, /** @type {number} */ until) => sessionsLink(by, name, from, until, more)} />`;
  const spends = by !== "tool" && by !== "mcp_server";
  const ofTurns = spends && by !== "model";
  const unit = ofTurns ? "Turns" : "Calls";
  return html`<div class="plots" aria-busy=${stale}>
    ${plot(unit, count(total.count), count, [[unit, (point) => point.count]])}
    ${plot("Failure rate", percent(failureRate(total)), percent, [["Failed", failureRate]], ofTurns ? { status: "failed" } : { failed_call: "true" })}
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

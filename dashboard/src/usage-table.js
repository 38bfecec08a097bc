// The overview's table: one row for each name, in pages that sort by any column.

import { download } from "./api.js";
import { cost, costSources, count, duration, percent } from "./format.js";
import { useApi } from "./hooks.js";
import { html } from "./preact.js";
import { link } from "./route.js";
import { Action, Problem } from "./widgets.js";

const PAGE_ROWS = 50;

/** A report reads every turn of its range, so it is refreshed less often than the plots. */
const REFRESH_MS = 30_000;

/** @typedef {[sort: string, heading: string, cell: (row: UsageRow) => string]} Column */

/**
 * Links to the sessions whose turns a row or bar counts: closed ones, by their root agent or by their calls.
 *
 * @type {(by: string, name: string | undefined, from: number, until: number, more?: Route["query"]) => string}
 */
export function sessionsLink(by, name, from, until, more) {
  const filter = by === "agent" ? "root_agent" : by.replace(/^metadata\.(.*)/s, "metadata[$1]");
  const any = filter === by ? "*" : "";
  return link({
    query: { [filter]: name || any, status: "closed", from_ms: String(from), until_ms: String(until), ...more },
  });
}

/**
 * @param {string} by
 * @param {string[]} scores
 * @returns {Column[]}
 */
function columnsOf(by, scores) {
  const spends = by !== "tool" && by !== "mcp_server";
  /** @type {(percentile: "p50_ms" | "p95_ms" | "p99_ms") => Column} */
  const latency = (key) => [key, key.slice(0, 3), (row) => (row[key] === null ? "unknown" : duration(row[key]))];
  /** @type {(name: string) => Column} */
  const score = (name) => [
    `scores.${name}`,
    name,
    (row) => (Object.hasOwn(row.scores, name) ? row.scores[name].toFixed(2) : ""),
  ];
  /** @type {(Column | false)[]} */
  const all = [
    ["turns", "Turns", (row) => count(row.turns)],
    (!spends || by === "model") && ["calls", "Calls", (row) => count(row.calls)],
    ["failure_rate", "Failed", (row) => percent(row.failure_rate)],
    latency("p50_ms"),
    latency("p95_ms"),
    latency("p99_ms"),
    spends && ["total_tokens", "Tokens", (row) => count(row.total_tokens)],
    spends && ["cached_tokens", "Cached", (row) => count(row.cached_tokens)],
    spends && ["cost", "Cost", cost],
    ...scores.map(score),
  ];
  return all.filter((each) => each !== false);
}

/** @param {{ query: Route["query"], view: (change: Route["query"]) => string, label: string, range: Overview }} props */
export function UsageTable({ query, view, label, range: { from_ms, until_ms } }) {
  const { by } = query;
  const sort = query.sort || (by === "tool" || by === "mcp_server" ? "calls" : "cost");
  const order = query.order || (sort === "name" ? "asc" : "desc");
  const skipped = Number(query.after) || 0;
  const path = `v1/usage?${new URLSearchParams({ by, sort, order, from_ms: String(from_ms), until_ms: String(until_ms) })}`;
  /** @type {{ data?: UsageReport, error?: Error }} */
  const { data: report, error } = useApi(`${path}&limit=${PAGE_ROWS}&after=${skipped}`, REFRESH_MS);
  if (!report) return error ? html`<${Problem} error=${error} />` : html`<p class="card muted">Loading…</p>`;
  if (report.rows === 0) return html`<p class="card muted">Nothing in this range.</p>`;

  const columns = columnsOf(by, Object.keys(report.total.scores));
  /** @type {(key: string, text: string) => Html} */
  const heading = (key, text) => {
    const flipped = key !== sort ? "" : order === "asc" ? "desc" : "asc";
    return html`<th class=${key === "name" ? "" : "number"} aria-sort=${key === sort ? `${order}ending` : null}>
      <a href=${view({ sort: key, order: flipped })}>${text}</a>
    </th>`;
  };
  return html`<section class="card usage">
    <table>
      <tr>${heading("name", label)}${columns.map(([key, text]) => heading(key, text))}<th /></tr>
      ${report.data.map(
        (row) => html`<tr>
          <td>${row.name ? html`<a href=${view({ name: row.name, after: query.after })}>${row.name}</a>` : html`<span class="muted">(none)</span>`}</td>
          ${columns.map(([, , cell]) => html`<td class="number">${cell(row)}</td>`)}
          <td class="number">${row.name && html`<a href=${sessionsLink(by, row.name, from_ms, until_ms)}>Sessions →</a>`}</td>
        </tr>`,
      )}
    </table>
    <div class="filters">
      <span>${count(skipped + 1)} to ${count(skipped + report.data.length)} of ${count(report.rows)}</span>
      ${skipped > 0 && html`<a href=${view({ after: String(Math.max(0, skipped - PAGE_ROWS)) })}>← Previous</a>`}
      ${report.next && html`<a href=${view({ after: report.next })}>Next →</a>`}
      <small class="spacer">${costSources(report.total.cost_sources)}</small>
      <${Action} run=${() => download(`${path}&format=csv`, "usage.csv")}>Download CSV<//>
    </div>
  </section>`;
}

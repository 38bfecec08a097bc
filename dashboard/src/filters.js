import { moment } from "./format.js";
import { useApi, useKeys } from "./hooks.js";
import { html, useRef } from "./preact.js";
import { link, replace } from "./route.js";

/** Links from other pages set these. */
const LINKED = ["tool", "mcp_server", "from_ms", "until_ms"];
const PLAIN = ["q", "status", "model", "agent", "looped", "score", ...LINKED];
const USER = "metadata[user.id]";

/** @param {Route["query"]} query */
const pairsIn = (query) => Object.keys(query).filter((name) => /^metadata\[.+]$/s.test(name));

const STATUSES = {
  "": "Any status",
  failed: "Failed",
  in_progress: "In progress",
  cancelled: "Cancelled",
  incomplete: "Incomplete",
  completed: "Completed",
};

/** @param {Route["query"]} query */
export const isFiltered = (query) => [...PLAIN, ...pairsIn(query), "from", "to", "after"].some((name) => query[name]);

/** @param {Route["query"]} query Its dates are whole days in the browser's time zone. */
export function searchPath(query) {
  const search = new URLSearchParams({ limit: "50" });
  for (const name of [...PLAIN, ...pairsIn(query), "after"]) if (query[name]) search.set(name, query[name].trim());
  const from = new Date(`${query.from}T00:00`).getTime();
  const until = new Date(`${query.to}T24:00`).getTime();
  if (from > 0) search.set("from_ms", String(from));
  if (until > 0) search.set("until_ms", String(until));
  return `v1/dashboard/search?${search}`;
}

/** @param {{ query: Route["query"], children: Html }} props */
export function Filters({ query, children }) {
  /** @type {{ data?: { models: string[], agents: string[] } }} */
  const { data: known } = useApi("v1/dashboard/filters", 15_000);
  const search = useRef(/** @type {HTMLInputElement | null} */ (null));
  useKeys({ "/": () => search.current?.focus() });

  /** @param {string} name */
  const bind = (name) => ({
    value: query[name] ?? "",
    /** @param {{ target: HTMLInputElement }} event */
    onInput: ({ target }) => replace({ query: { ...query, after: "", [name]: target.value } }),
  });
  /** @param {KeyboardEvent} event */
  const leave = ({ key }) => ["Escape", "ArrowDown", "Enter"].includes(key) && search.current?.blur();

  return html`<div class="filters" role="search">
    <input
      class="search"
      type="search"
      ref=${search}
      aria-label="Search"
      placeholder="Search messages, agents, tools or ids  ( / )"
      onKeyDown=${leave}
      ...${bind("q")}
    />
    <select aria-label="Status" ...${bind("status")}>
      ${Object.entries(STATUSES).map(([value, label]) => html`<option value=${value}>${label}</option>`)}
    </select>
    <input list="agents" aria-label="Agent" placeholder="Any agent" ...${bind("agent")} />
    <input list="models" aria-label="Model" placeholder="Any model" ...${bind("model")} />
    <input class="narrow" aria-label="User" placeholder="Any user" ...${bind(USER)} />
    <input class="narrow" aria-label="Score" placeholder="thumbs < 1" title="A condition on a score" ...${bind("score")} />
    <datalist id="agents">${known?.agents.map((each) => html`<option value=${each} />`)}</datalist>
    <datalist id="models">${known?.models.map((each) => html`<option value=${each} />`)}</datalist>
    <input type="date" aria-label="From" title="From" ...${bind("from")} />
    <input type="date" aria-label="To" title="To" ...${bind("to")} />
    <label><input type="checkbox" checked=${!!query.looped} onChange=${() => replace({ query: { ...query, after: "", looped: query.looped ? "" : "true" } })} /> Loops</label>
    ${LINKED.filter((name) => query[name]).map((name) => html`<span class="tag">${name.replace("_ms", "").replace("_", " ")} ${name.endsWith("_ms") ? moment(Math.min(Number(query[name]) || 0, 8e15)) : query[name]}</span>`)}
    ${pairsIn(query)
      .filter((name) => name !== USER)
      .map((name) => html`<span class="tag">${name.slice("metadata[".length, -1)}: ${query[name]}</span>`)}
    ${isFiltered(query) && html`<a href=${link({})}>Clear</a>`} ${children}
  </div>`;
}

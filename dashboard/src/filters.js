import { moment } from "./format.js";
import { isComposing, useApi, useKeys } from "./hooks.js";
import { html, useRef, useState } from "./preact.js";
import { link, replace } from "./route.js";

/** Links from the overview set these. */
const TIMES = { from_ms: "from", until_ms: "until" };
const USER = "metadata[user.id]";

/** @type {Record<string, [label: string, suggestions: string]>} */
const NAMES = {
  agent: ["Agent", "agent_names"],
  root_agent: ["Root agent", "agents"],
  model: ["Model", "models"],
  tool: ["Tool", "tools"],
  mcp_server: ["MCP server", "mcp_servers"],
};
const PLAIN = ["q", "status", "failed_call", "looped", "score", ...Object.keys({ ...NAMES, ...TIMES })];

const STATUSES = {
  "": "Any status",
  failed: "Failed",
  in_progress: "In progress",
  cancelled: "Cancelled",
  incomplete: "Incomplete",
  completed: "Completed",
  closed: "Not in progress",
};

/** @param {Route["query"]} query */
const pairsIn = (query) => Object.keys(query).filter((name) => /^metadata\[.+]$/s.test(name));

/** @param {Route["query"]} query Returns its filters as the API takes them. Dates are whole days in the browser's time zone. */
export function conditions(query) {
  const search = new URLSearchParams();
  for (const name of [...PLAIN, ...pairsIn(query)]) if (query[name]?.trim()) search.set(name, query[name].trim());
  const from = new Date(`${query.from}T00:00`).getTime();
  const until = new Date(`${query.to}T24:00`).getTime();
  if (from > 0) search.set("from_ms", String(from));
  if (until > 0) search.set("until_ms", String(until));
  return search;
}

/** @param {Route["query"]} query */
export const isFiltered = (query) => [...PLAIN, ...pairsIn(query), "from", "to", "after"].some((name) => query[name]);

/** @param {{ query: Route["query"], children: Html }} props */
export function Filters({ query, children }) {
  /** @type {{ data?: Record<string, string[]> }} */
  const { data: known } = useApi("v1/dashboard/filters", 15_000);
  const [shown, setShown] = useState(false);
  const search = useRef(/** @type {HTMLInputElement | null} */ (null));
  useKeys({ "/": () => search.current?.focus() });

  /** @type {(name: string, value: string) => void} */
  const set = (name, value) => replace({ query: { ...query, after: "", [name]: value } });
  /** @param {string} name */
  const bind = (name) => ({
    value: query[name] ?? "",
    /** @param {{ target: HTMLInputElement }} event */
    onInput: ({ target }) => set(name, target.value),
  });
  /** @type {(name: string, label: string) => Html} */
  const check = (name, label) =>
    html`<label><input type="checkbox" checked=${!!query[name]} onChange=${() => set(name, query[name] ? "" : "true")} /> ${label}</label>`;
  /** @param {KeyboardEvent} event */
  const leave = (event) =>
    !isComposing(event) && ["Escape", "ArrowDown", "Enter"].includes(event.key) && search.current?.blur();

  return html`<div class="filters" role="search">
      <input
        class="search"
        type="search"
        ref=${search}
        aria-label="Search"
        placeholder='Search messages, errors, tool calls or ids; "quote" a phrase  ( / )'
        onKeyDown=${leave}
        ...${bind("q")}
      />
      <button class="filters-toggle" aria-pressed=${shown} onClick=${() => setShown(!shown)}>Filters</button>
      ${Object.entries(TIMES).map(([name, word]) => query[name] && html`<span class="tag">${word} ${moment(Math.min(Number(query[name]) || 0, 8e15))}</span>`)}
      ${pairsIn(query)
        .filter((name) => name !== USER)
        .map((name) => html`<span class="tag">${name.slice("metadata[".length, -1)}: ${query[name]}</span>`)}
      ${isFiltered(query) && html`<a href=${link({})}>Clear</a>`}
      ${check("failed_call", "Failed call")} ${check("looped", "Loops")} ${children}
    </div>
    <div class="filters more ${shown && "shown"}">
      <select aria-label="Status" ...${bind("status")}>
        ${Object.entries(STATUSES).map(([value, label]) => html`<option value=${value}>${label}</option>`)}
      </select>
      ${Object.entries(NAMES).map(
        ([name, [label, list]]) =>
          html`<input list=${list} aria-label=${label} placeholder=${label} title=${label} ...${bind(name)} />
            <datalist id=${list}>${known?.[list].map((each) => html`<option value=${each} />`)}</datalist>`,
      )}
      <input class="narrow" aria-label="User" placeholder="User" ...${bind(USER)} />
      <input class="narrow" aria-label="Score" placeholder="thumbs < 1" title="A condition on a score" ...${bind("score")} />
      <input type="date" aria-label="From" title="From" ...${bind("from")} />
      <input type="date" aria-label="To" title="To" ...${bind("to")} />
      </div>`;
}

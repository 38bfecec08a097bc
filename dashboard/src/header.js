import { keyFor, signOut } from "./keys.js";
import { html } from "./preact.js";
import { link } from "./route.js";

const THEME = "turngate.theme";
const PAGES = { "": "Sessions", overview: "Overview", arrivals: "Arrivals", status: "Status" };

/** @param {{ route: Route, access?: Access, project?: string }} props */
export function Header({ route, access, project }) {
  const page = Object.hasOwn(PAGES, route.page) ? route.page : "";
  /** @param {{ target: HTMLSelectElement }} event Names and cursors belong to one project, and other choices stay. */
  const pick = ({ target }) => {
    const kept = page === "overview" ? { ...route.query, name: "", after: "" } : {};
    location.hash = link({ page, query: { ...kept, project: target.value } });
  };
  return html`<header class="top">
    <a class="brand" href=${link({})}><img src="dashboard/icon.svg" alt="" /><span>Turngate</span></a>
    <nav>
      ${Object.entries(PAGES).map(([each, name]) => html`<a href=${link({ page: each })} aria-current=${each === page}>${name}</a>`)}
    </nav>
    ${
      access?.keyed &&
      html`<select aria-label="Project" value=${project ?? ""} onChange=${pick}>
        ${!project && html`<option value="">Project</option>`}
        ${access.projects.map(({ id }) => html`<option value=${id}>${id}</option>`)}
      </select>`
    }
    ${keyFor("admin") && html`<button class="quiet" onClick=${signOut}>Sign out</button>`}
    <button class="quiet" onClick=${switchTheme} aria-label="Switch between light and dark">◐</button>
  </header>`;
}

function switchTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === "dark" ? "light" : "dark";
  localStorage.setItem(THEME, dataset.theme);
}

export function applyTheme() {
  document.documentElement.dataset.theme =
    localStorage.getItem(THEME) ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
}

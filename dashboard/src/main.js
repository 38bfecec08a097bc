import { ApiError, hasKey, keepKey } from "./api.js";
import { ArrivalsPage } from "./arrivals.js";
import { useApi } from "./hooks.js";
import { OverviewPage } from "./overview.js";
import { html, render } from "./preact.js";
import { link, useRoute } from "./route.js";
import { SessionList } from "./session-list.js";
import { SessionPage } from "./session.js";
import { SignIn } from "./sign-in.js";
import { StatusPage } from "./status.js";
import { Problem } from "./widgets.js";

const THEME = "turngate.theme";
const CHECK_ACCESS_MS = 10_000;

function App() {
  const route = useRoute();
  /** @type {{ data?: Access, error?: Error }} */
  const { data: access, error } = useApi("v1/dashboard/access", CHECK_ACCESS_MS);
  const project = access?.projects.find(({ id }) => id === route.query.project) ?? access?.projects[0];
  return html`<${Header} route=${route} access=${access} project=${project?.id} />${page(route, access, project, error)}`;
}

/** @type {(route: Route, access?: Access, project?: Access["projects"][0], error?: Error) => Html} */
function page(route, access, project, error) {
  if (route.page === "status") return html`<${StatusPage} />`;
  if (error instanceof ApiError && (error.status === 401 || (error.status === 403 && hasKey()))) {
    return html`<${SignIn} error=${error} scope="api.agents.read" />`;
  }
  if (!access || !project) return html`<${Problem} error=${error} />`;
  if (route.session) {
    return html`<${SessionPage} key="${project.id} ${route.session}" route=${route} exports=${project.trace_export} canWrite=${access.can_write} />`;
  }
  if (route.page === "arrivals" || !access.store) return html`<${ArrivalsPage} key=${project.id} access=${access} />`;
  if (route.page === "overview") return html`<${OverviewPage} key=${project.id} route=${route} />`;
  return html`<${SessionList} key=${project.id} route=${route} access=${access} />`;
}

/** @param {{ route: Route, access?: Access, project?: string }} props */
function Header({ route, access, project }) {
  /** @param {{ target: HTMLSelectElement }} event */
  const pick = ({ target }) => (location.hash = link({ query: { project: target.value } }));
  const signOut = () => {
    keepKey(null);
    location.reload();
  };
  return html`<header class="top">
    <a class="brand" href=${link({})}><img src="dashboard/icon.svg" alt="" />Turngate</a>
    <nav>
      <a href=${link({})} aria-current=${route.page === "" || route.page === "sessions"}>Sessions</a>
      <a href=${link({ page: "overview" })} aria-current=${route.page === "overview"}>Overview</a>
      <a href=${link({ page: "arrivals" })} aria-current=${route.page === "arrivals"}>Arrivals</a>
      <a href=${link({ page: "status" })} aria-current=${route.page === "status"}>Status</a>
    </nav>
    ${
      access?.keyed &&
      html`<select aria-label="Project" value=${project} onChange=${pick}>
          ${access.projects.map(({ id }) => html`<option value=${id}>${id}</option>`)}
        </select>
        <button class="quiet" onClick=${signOut}>Sign out</button>`
    }
    <button class="quiet" onClick=${switchTheme} aria-label="Switch between light and dark">◐</button>
  </header>`;
}

function switchTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === "dark" ? "light" : "dark";
  localStorage.setItem(THEME, dataset.theme);
}

document.documentElement.dataset.theme =
  localStorage.getItem(THEME) ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
render(html`<${App} />`, document.body);

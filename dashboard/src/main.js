import { ACCESS, ApiError } from "./api.js";
import { ArrivalsPage } from "./arrivals.js";
import { ComparePage } from "./compare.js";
import { Header, applyTheme } from "./header.js";
import { useApi } from "./hooks.js";
import { keyFor } from "./keys.js";
import { OverviewPage } from "./overview.js";
import { html, render, useLayoutEffect } from "./preact.js";
import { link, replace, useRoute } from "./route.js";
import { SessionList } from "./session-list.js";
import { SessionPage } from "./session.js";
import { SignIn } from "./sign-in.js";
import { StatusPage } from "./status.js";
import { Problem } from "./widgets.js";

const CHECK_ACCESS_MS = 10_000;
const READ = "api.agents.read";

function App() {
  const route = useRoute();
  /** @type {{ data?: Access, error?: Error }} */
  const { data: access, error } = useApi(ACCESS, CHECK_ACCESS_MS);
  const named = access?.keyed && route.query.project;
  const project = access?.projects.find(({ id }) => !named || id === named);
  // The address names the project, so that it leads a colleague to the same one.
  useLayoutEffect(() => {
    if (access?.keyed && project && !named) replace({ ...route, query: { ...route.query, project: project.id } });
  });
  return html`<${Header} route=${route} access=${access} project=${project?.id} />${page(route, access, project, error)}`;
}

/** @type {(route: Route, access?: Access, project?: Access["projects"][0], error?: Error) => Html} */
function page(route, access, project, error) {
  if (route.page === "status") return html`<${StatusPage} />`;
  if (error instanceof ApiError && (error.status === 401 || (error.status === 403 && keyFor(READ)))) {
    return html`<${SignIn} error=${error} scope=${READ} />`;
  }
  if (!access) return html`<${Problem} error=${error} />`;
  if (!project) return html`<${OtherProject} name=${route.query.project} own=${access.projects[0].id} />`;
  if (route.session) {
    return html`<${SessionPage} key="${project.id} ${route.session}" route=${route} exports=${project.trace_export} canWrite=${access.can_write} />`;
  }
  if (route.page === "arrivals" || !access.store) return html`<${ArrivalsPage} key=${project.id} access=${access} />`;
  if (route.page === "overview") return html`<${OverviewPage} key=${project.id} route=${route} />`;
  if (route.page === "compare") return html`<${ComparePage} key=${link(route)} query=${route.query} />`;
  return html`<${SessionList} key=${project.id} route=${route} access=${access} />`;
}

/** @param {{ name: string, own: string }} props */
const OtherProject = ({ name, own }) =>
  html`<${SignIn} scope=${READ}>
    <p class="problem" role="alert">This link is for the project ${name}, which your key cannot read.</p>
    <a href=${link({ query: { project: own } })}>Go to the project ${own} →</a>
  <//>`;

applyTheme();
render(html`<${App} />`, document.body);

// The address after the # says all that is shown, so every view has a link.

import { useLayoutEffect, useState } from "./preact.js";

/** @returns {Route} */
export function currentRoute() {
  const [path, query] = location.hash.slice(2).split(/\?(.*)/s);
  const [page, session, , turn, , step] = path.split("/").map(decode);
  return { page, session, turn, step, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** @param {string} part */
function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/**
 * A link stays in the current project unless it names one. Within a session it also keeps the search that led there.
 *
 * @param {Partial<Route>} route
 */
export function link({ page = "", session, turn, step, query }) {
  const parts = session ? ["sessions", session] : [page];
  if (turn) parts.push("turns", turn);
  if (step) parts.push("steps", step);
  const now = currentRoute();
  const pairs = Object.entries({ project: now.query.project, ...(query ?? (session && now.session ? now.query : {})) });
  const search = new URLSearchParams(pairs.filter(([, value]) => value)).toString();
  return `#/${parts.map(encodeURIComponent).join("/")}${search && "?" + search}`;
}

/** @param {Partial<Route>} route Takes the current one's place, so that Back skips it. */
export function replace(route) {
  history.replaceState(null, "", link(route));
  dispatchEvent(new Event("hashchange"));
}

export function useRoute() {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    const update = () => setRoute(currentRoute());
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}

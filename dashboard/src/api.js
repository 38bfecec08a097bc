// Calls to the gateway. Paths are relative, so a reverse proxy may serve it under any prefix.

import { keyFor } from "./keys.js";
import { currentRoute } from "./route.js";

export const ACCESS = "v1/dashboard/access";

export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {unknown} error */
export const isNotFound = (error) => error instanceof ApiError && error.status === 404;

/** The page's address, without the user name and password that it may have been opened with. */
export const baseUrl = () => location.origin + location.pathname;

/**
 * @param {string} session
 * @param {string[]} more
 */
export const sessionPath = (session, ...more) =>
  ["v1/agents/sessions", ...[session, ...more].map(encodeURIComponent)].join("/");

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
async function call(path, options) {
  const headers = new Headers(options?.headers);
  const { project } = currentRoute().query;
  const isAdmin = path.startsWith("v1/admin/");
  const key = keyFor(isAdmin ? "admin" : "api.agents.read");
  // Authorization is left to a proxy that asks for a password.
  if (key) headers.set("x-api-key", key);
  if (project && !isAdmin && path !== ACCESS) headers.set("openai-project", encodeURIComponent(project));
  const response = await fetch(new URL(path, baseUrl()), { ...options, headers });
  if (!response.ok) {
    const body = await response.json().catch(() => null);
    throw new ApiError(response.status, body?.error?.message ?? body?.message ?? `HTTP ${response.status}`);
  }
  return response;
}

/**
 * @param {string} path
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export const get = async (path, signal) => (await call(path, { signal })).json();

/**
 * @param {string} path
 * @param {object} body
 */
export const post = (path, body) =>
  call(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

/**
 * @param {string} path
 * @param {string} fileName
 */
export async function download(path, fileName) {
  const href = URL.createObjectURL(await (await call(path)).blob());
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

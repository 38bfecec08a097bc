// Calls to the gateway. Paths are relative, so a reverse proxy may serve it under any prefix.

import { currentRoute } from "./route.js";

const KEY = "turngate.key";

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

export const hasKey = () => localStorage.getItem(KEY) !== null;

/** @param {string | null} key */
export function keepKey(key) {
  if (key === null) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, key);
}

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
  if (hasKey()) headers.set("authorization", `Bearer ${localStorage.getItem(KEY)}`);
  if (project) headers.set("openai-project", project);
  const response = await fetch(path, { ...options, headers });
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

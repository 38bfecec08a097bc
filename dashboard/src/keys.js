// The keys that the user signed in with. Status has its own, since an operator's key need not read sessions.

/** @typedef {"api.agents.read" | "admin"} Scope */

/** @type {Record<Scope, string>} */
const STORED_AS = { "api.agents.read": "turngate.key", admin: "turngate.admin-key" };

/** @param {Scope} scope */
export const hasKey = (scope) => localStorage.getItem(STORED_AS[scope]) !== null;

/** @param {Scope} scope Returns its key, or else the other one, which may have both scopes. */
export const keyFor = (scope) =>
  [STORED_AS[scope], ...Object.values(STORED_AS)].map((name) => localStorage.getItem(name)).find((key) => key !== null);

/** @type {(scope: Scope, key: string) => void} */
export function signIn(scope, key) {
  localStorage.setItem(STORED_AS[scope], key);
  location.reload();
}

export function signOut() {
  Object.values(STORED_AS).forEach((name) => localStorage.removeItem(name));
  location.reload();
}

// The bar above the tree: find in the session, its failures, and the turns that the list's search matched.

import { sessionPath } from "./api.js";
import { conditions } from "./filters.js";
import { isComposing, useKeys } from "./hooks.js";
import { Stepper, useWalk } from "./places.js";
import { html, useEffect, useRef, useState } from "./preact.js";

/** @param {{ session: string, query: Route["query"], at: import("./places.js").Position }} props */
export function Finder({ session, query, at }) {
  const [text, setText] = useState("");
  const field = useRef(/** @type {HTMLInputElement | null} */ (null));
  /** @param {(figures: Figures) => number} figure */
  const sum = (figure) => at.turns.reduce((total, turn) => total + figure(turn.turngate), 0);
  const closed = sum(({ outcome }) => Number(outcome !== "in_progress"));
  const errors = sum(({ errors, outcome }) => errors + Number(outcome === "failed"));
  const search = String(conditions(query));

  const find = sessionPath(session, "find");
  const found = useWalk(
    text.trim() ? `${find}?q=${encodeURIComponent(text)}` : null,
    sum(({ spans }) => spans),
    at,
  );
  const failures = useWalk(errors > 0 ? `${find}?failed=true` : null, errors, at);
  const matches = useWalk(search ? `${sessionPath(session, "matches")}?${search}` : null, closed, at, true);

  // Typing leads to the first hit, as it does in a browser's own find.
  useEffect(() => {
    if (found.places.length > 0 && found.index < 0) at.go(found.places[0]);
  }, [text, found.places.length > 0]);
  useKeys({
    "/": () => field.current?.select(),
    n: () => found.step(1),
    N: () => found.step(-1),
    e: () => failures.step(1),
    E: () => failures.step(-1),
    m: () => matches.step(1),
    M: () => matches.step(-1),
  });
  /** @param {KeyboardEvent} event */
  const press = (event) => {
    if (isComposing(event)) return;
    if (event.key === "Enter") found.step(event.shiftKey ? -1 : 1);
    if (event.key === "Escape") field.current?.blur();
  };

  return html`<div class="toolbar finder" role="search">
    <input
      ref=${field}
      aria-label="Find"
      placeholder="Find in this session  ( / )"
      value=${text}
      onInput=${(/** @type {{ target: HTMLInputElement }} */ { target }) => setText(target.value)}
      onKeyDown=${press}
    />
    ${text.trim() && html`<${Stepper} walk=${found} noun="hit" plural="hits" />`}
    ${errors > 0 && html`<${Stepper} walk=${failures} noun="failure" plural="failures" kind="bad" />`}
    ${search && html`<${Stepper} walk=${matches} noun="matching turn" plural="matching turns" />`}
  </div>`;
}

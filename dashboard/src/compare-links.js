// The ways from a turn to a comparison. A picked turn is kept in the browser, so the other may be in any session or tab.

import { html, useState } from "./preact.js";
import { currentRoute, link } from "./route.js";

/** @param {{ session: string, turn: string, previous?: string }} props */
export function CompareLinks({ session, turn, previous }) {
  const storedAs = `turngate.picked ${currentRoute().query.project ?? ""}`;
  const [picked, setPicked] = useState(
    /** @type {string[] | null} */ (JSON.parse(localStorage.getItem(storedAs) ?? "null")),
  );
  const isPicked = picked?.[0] === session && picked[1] === turn;
  const toggle = () => {
    const next = isPicked ? null : [session, turn];
    localStorage.setItem(storedAs, JSON.stringify(next));
    setPicked(next);
  };
  /** @param {string[]} other */
  const to = ([left_session, left_turn]) =>
    link({ page: "compare", query: { left_session, left_turn, right_session: session, right_turn: turn } });
  return html`<div class="filters">
    <button aria-pressed=${isPicked} onClick=${toggle}>Pick to compare</button>
    ${isPicked && html`<small>Now open the other turn.</small>`}
    ${picked && !isPicked && html`<a href=${to(picked)}>Compare with the picked turn</a>`}
    ${previous && html`<a href=${to([session, previous])}>Compare with the turn before</a>`}
  </div>`;
}

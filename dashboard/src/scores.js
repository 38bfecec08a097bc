// The scores of a turn or a step, and the form that adds one.

import { post, sessionPath } from "./api.js";
import { title } from "./format.js";
import { LIVE_MS, useApi } from "./hooks.js";
import { html, useState } from "./preact.js";
import { link } from "./route.js";

/** @param {{ session: string, turn: Turn, step?: Step, steps: Step[], canWrite: boolean }} props */
export function Scores({ session, turn, step, steps, canWrite }) {
  // A score changes none of the session's figures, so the page would not notice it by those.
  /** @type {{ data?: Turn }} */
  const { data: latest } = useApi(sessionPath(session, "turns", turn.id), LIVE_MS);
  const scores = (latest ?? turn).turngate.scores.filter(({ span_id }) => !step || span_id === step.span_id);
  if (scores.length === 0 && !canWrite) return null;

  /** @param {Score} score */
  const subject = ({ span_id, session_id }) => {
    const judged = step ? undefined : steps.find((each) => each.span_id === span_id);
    if (judged) return html`<a href=${link({ session, turn: turn.id, step: span_id })}>${title(judged)}</a>`;
    return session_id && html`<span class="muted">whole session</span>`;
  };
  return html`<section class="scores" aria-label="Scores">
    <h3>Scores</h3>
    ${scores.map(
      (score) => html`<div key=${score.id}>
        <b>${score.name}</b> ${[score.value, score.label].filter((each) => each !== undefined).join(" · ")} ${subject(score)}
        ${score.comment && html`<p>${score.comment}</p>`}
      </div>`,
    )}
    ${canWrite && html`<${ScoreForm} subject=${{ trace_id: turn.turngate.trace_id, span_id: step?.span_id }} />`}
  </section>`;
}

/** @param {{ subject: { trace_id: string, span_id?: string } }} props */
function ScoreForm({ subject }) {
  const [state, setState] = useState(/** @type {{ busy?: boolean, error?: Error }} */ ({}));
  /** @param {SubmitEvent & { target: HTMLFormElement }} event */
  const submit = async (event) => {
    event.preventDefault();
    const form = event.target;
    const [name, verdict, comment] = ["name", "verdict", "comment"].map((field) =>
      String(new FormData(form).get(field)).trim(),
    );
    const isNumber = Number.isFinite(Number(verdict));
    setState({ busy: true });
    try {
      await post("v1/scores", {
        ...subject,
        name,
        comment,
        ...(verdict && isNumber ? { value: Number(verdict) } : { label: verdict }),
      });
      form.reset();
      setState({});
    } catch (error) {
      setState({ error: /** @type {Error} */ (error) });
    }
  };
  return html`<details>
    <summary>Add a score</summary>
    <form onSubmit=${submit}>
      <input name="name" aria-label="Name" placeholder="Name" required />
      <input name="verdict" aria-label="Number or label" placeholder="Number or label" />
      <input name="comment" aria-label="Comment" placeholder="Comment" />
      <button disabled=${state.busy}>Add</button>
      ${state.error && html`<span class="bad" role="alert">${state.error.message}</span>`}
    </form>
  </details>`;
}

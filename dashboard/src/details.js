// The panel beside the tree, for one turn or one step.

import { baseUrl, sessionPath } from "./api.js";
import { RawAttributes } from "./attributes.js";
import { timeOf } from "./axis.js";
import { CompareLinks } from "./compare-links.js";
import { Dialogue, Said } from "./content.js";
import { cost, costSources, count, duration, instant, title } from "./format.js";
import { html } from "./preact.js";
import { link } from "./route.js";
import { Scores } from "./scores.js";
import { Text } from "./text.js";
import { Copy, Facts, Status } from "./widgets.js";

export const NOT_A_BILL = "Counts may still change, and are not a bill.";

/** @param {{ session: string, turn: Turn, turns: Turn[], step?: Step, steps: Step[], canWrite: boolean }} props */
export function Details({ session, turn, turns, step, steps, canWrite }) {
  const number = turns.indexOf(turn) + 1;
  const { from, to } = timeOf(turn, step);
  const figures = step ?? turn.turngate;
  const { outcome, duration_ms } = figures;
  const critical = step?.critical?.reduce((sum, stretch) => sum + stretch.duration_ms, 0);
  const error = step ? step.error : turn.error?.message;
  const path = step && sessionPath(session, "turns", turn.id, "spans", step.span_id);
  const address = baseUrl() + link({ session, turn: turn.id, step: step?.span_id, query: {} });
  const kind = !step ? "" : step.agent_type === "root" ? "root agent" : (step.agent_type ?? step.type);
  const priced = steps.filter(
    (each) => !step || each === step || (each.type !== "agent" && each.agent_span_id === step.span_id),
  );
  const parent = steps.find(({ span_id }) => span_id === step?.parent_span_id);

  /** @type {[string, Html][]} */
  const facts = [
    ...(step ? stepFacts(step) : turnFacts(turn)),
    ["Duration", duration(duration_ms)],
    ["Critical path", critical && duration(critical)],
    ["Loop", step?.repeats && `called ${count(step.repeats)} times with these arguments`],
  ];
  /** @type {[string, Html][]} */
  const references = [
    ...(step ? [] : turnIds(turn)),
    ["Start", instant(from)],
    ["End", outcome === "in_progress" ? null : instant(to)],
    ["Span", step && html`<span class="id">${step.span_id}</span>`],
    [
      "Parent span",
      parent
        ? html`<a href=${link({ session, turn: turn.id, step: parent.span_id })}>${title(parent)}</a>${" "}
            <span class="id">${parent.span_id}</span>`
        : step && (step.parent_span_id ? `${step.parent_span_id}, not received` : "none"),
    ],
  ];
  return html`<aside class="details" aria-label="Details">
    <header>
      ${step && html`<span class="kind ${step.type}">${kind}</span>`}
      <h2>${step ? title(step) : `Turn ${number}`}</h2>
      <${Status} status=${outcome} /><${Copy} text=${address} label="Copy link" />
    </header>
    ${error && html`<${Text} heading="Error" text=${error} kind="error" />`}
    ${!step && html`<${CompareLinks} session=${session} turn=${turn.id} previous=${turns[number - 2]?.id} />`}
    <${Facts} of=${facts} />
    ${step?.type !== "tool" && step?.type !== "other" && html`<${Tokens} of=${figures} own=${step?.type === "agent"} priced=${priced} />`}
    ${step ? html`<${Said} path=${path} step=${step} />` : html`<${Dialogue} session=${session} turn=${turn} />`}
    <${Scores} ...${{ session, turn, step, steps, canWrite }} />
    <${Facts} of=${references} />
    ${step && html`<${RawAttributes} path=${path} open=${step.type === "other" && !step.activity} />`}
  </aside>`;
}

/** @type {(turn: Turn) => [string, Html][]} */
const turnIds = ({ id, turngate }) => [
  ["Turn id", html`<span class="id">${id}</span>`],
  ["Trace id", html`<span class="id">${turngate.trace_id}</span>`],
];

/** @type {(turn: Turn) => [string, Html][]} */
const turnFacts = ({ agent_id, turngate }) => [
  ["Agent", agent_id],
  ["Model", turngate.model],
  [
    "Steps",
    `${count(turngate.agents)} agent · ${count(turngate.generations)} generation · ${count(turngate.tools)} tool`,
  ],
  ...Object.entries(turngate.metadata),
];

/** @type {(step: Step) => [string, Html][]} */
const stepFacts = (step) => [
  ["Agent id", step.agent_id],
  ["Name", step.agent_name],
  ["Model", step.type === "agent" || step.type === "generation" ? (step.model ?? "unknown") : null],
  ["Provider", step.provider],
  ["Tool type", step.tool_type],
];

/** @param {{ of: Step | Figures, own: boolean, priced: Step[] }} props */
const Tokens = ({ of, of: { usage }, own, priced }) =>
  html`<section>
    <h3>${own ? "Own tokens, without subagents" : "Tokens"}</h3>
    <${Facts}
      kind="figures"
      of=${[
        ["Total", count(usage?.total_tokens)],
        ["Input", count(usage?.input_tokens)],
        ["Cached", count(usage?.cached_tokens)],
        ["Output", count(usage?.output_tokens)],
        ["Reasoning", count(usage?.reasoning_tokens)],
        ["Cost", cost(of)],
      ]}
    />
    <small>${costSources(priced.map((each) => each.cost_source))} ${NOT_A_BILL}</small>
  </section>`;

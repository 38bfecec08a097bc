// What was said in a step or a turn. It is read again while it shows, since messages that come as logs may be late.

import { download, isNotFound, sessionPath } from "./api.js";
import { Conversation } from "./conversation.js";
import { count } from "./format.js";
import { LIVE_MS, useApi } from "./hooks.js";
import { html } from "./preact.js";
import { Body, MAX_CHARS, Text } from "./text.js";
import { Action, Copy, Problem } from "./widgets.js";

/** This many of the latest messages show, where no previous call tells which are new. */
const LATEST_MESSAGES = 4;

/** @param {{ session: string, turn: Turn }} props */
export function Dialogue({ session, turn }) {
  /** @type {{ data?: { question: string | null, answer: string | null }, error?: Error }} */
  const { data, error } = useApi(sessionPath(session, "turns", turn.id, "content"), LIVE_MS, true);
  if (!data) return html`<${Waiting} error=${error} />`;
  return html`<${Text} heading="User" text=${data.question} /><${Text} heading="Final answer" text=${data.answer} />`;
}

/** @param {{ path: string, step: Step }} props */
export function Said({ path, step }) {
  /** @type {{ data?: Content, error?: Error }} */
  const { data, error } = useApi(
    `${path}/content?max_chars=${MAX_CHARS}&changes=true&images_apart=true`,
    LIVE_MS,
    true,
  );
  if (!data) return html`<${Waiting} error=${error} />`;
  const { changes, input } = data;
  const images = { path, count: data.images };
  const follows = !!changes?.previous_span_id;
  const instructions = html`<${Text} heading="Instructions" text=${data.instructions} />`;
  const silent = !(data.instructions ?? data.arguments ?? data.result ?? input[0] ?? data.output[0]);
  return html`${data.truncated && html`<${Shortened} path="${path}/content" />`}
    ${(data.error?.length ?? 0) > (step.error?.length ?? 0) && html`<${Text} heading="Whole message" text=${data.error} kind="error" />`}
    ${data.mcp_call ? html`<${McpCall} call=${data.mcp_call} images=${images} />` : html`<${Text} heading="Call" text=${data.arguments} kind="code" images=${images} />`}
    <${Text} heading="Result" text=${data.result} kind="code" images=${images} />
    ${
      data.instructions !== null && changes?.new_instructions === false
        ? html`<details class="raw"><summary>Instructions, as in the previous call</summary>${instructions}</details>`
        : instructions
    }
    <${Conversation}
      heading="Input"
      messages=${input}
      images=${images}
      unfolded=${changes && (follows || input.length > LATEST_MESSAGES) ? changes.new_input : [...input.keys()].slice(-LATEST_MESSAGES)}
      note=${follows ? `${count(changes.new_input.length)} new since the previous call` : undefined}
    />
    <${Conversation} heading="Output" messages=${data.output} images=${images} />
    ${silent && step.type !== "other" && html`<p class="muted">This step came without content. Most SDKs send it only when told to.</p>`}`;
}

/** @param {{ error?: Error }} props A turn that is not found has moved, and the page is about to follow it. */
const Waiting = ({ error }) =>
  error && !isNotFound(error) ? html`<${Problem} error=${error} />` : html`<p class="muted">Loading…</p>`;

/** @param {{ path: string }} props */
export const Shortened = ({ path }) =>
  html`<p class="notice">
    Texts are cut at ${count(MAX_CHARS)} characters.${" "}
    <${Action} run=${() => download(path, "step.json")}>Download it whole<//>
  </p>`;

/** @param {{ call: Record<string, string | null>, images: import("./text.js").Images }} props */
const McpCall = ({ call, images }) =>
  html`<section aria-label="Call">
    <h3>Call<${Copy} text=${JSON.stringify(call, null, 2)} /></h3>
    <dl class="facts box code">
      ${Object.entries(call).map(
        ([name, value]) =>
          html`<div>
            <dt>${name}</dt>
            <dd>${value === null ? html`<span class="muted">null</span>` : html`<${Body} text=${value} images=${name === "output" ? undefined : images} />`}</dd>
          </div>`,
      )}
    </dl>
  </section>`;

// What was said in a step. It is all shown as plain text: no markup, no links, no images.

import { download } from "./api.js";
import { count, indented, plural } from "./format.js";
import { useApi } from "./hooks.js";
import { html, useState } from "./preact.js";
import { Action, Copy, Problem } from "./widgets.js";

/** Of each text. More would make the page slow, and can be downloaded. */
export const MAX_CHARS = 50_000;

const LATEST_MESSAGES = 3;
const MORE_MESSAGES = 50;
const MAX_PARTS = 100;

/** @param {{ path: string, step: Step }} props */
export function Said({ path, step }) {
  /** @type {{ data?: Content, error?: Error }} */
  const { data, error } = useApi(`${path}/content?max_chars=${MAX_CHARS}`);
  if (!data) return error ? html`<${Problem} error=${error} />` : html`<p class="muted">Loading…</p>`;
  const silent = !(data.instructions ?? data.arguments ?? data.result ?? data.input[0] ?? data.output[0]);
  return html`${data.truncated && html`<${Shortened} path="${path}/content" />`}
    ${data.mcp_call ? html`<${McpCall} call=${data.mcp_call} />` : html`<${Text} heading="Call" text=${data.arguments} kind="code" />`}
    <${Text} heading="Result" text=${data.result} kind="code" />
    <${Text} heading="Instructions" text=${data.instructions} />
    <${Conversation} heading="Input" messages=${data.input} />
    <${Conversation} heading="Output" messages=${data.output} />
    ${silent && step.type !== "other" && html`<p class="muted">This step came without content. Most SDKs send it only when told to.</p>`}`;
}

/** @param {{ path: string }} props */
export const Shortened = ({ path }) =>
  html`<p class="notice">
    Texts are cut at ${count(MAX_CHARS)} characters.${" "}
    <${Action} run=${() => download(path, "step.json")}>Download it whole<//>
  </p>`;

/** @param {{ heading: string, text: string | null, kind?: string }} props */
export const Text = ({ heading, text, kind = "" }) =>
  text !== null &&
  html`<section aria-label=${heading}>
    <h3>${heading}<${Copy} text=${text} /></h3>
    <div class="text box ${kind}">${kind === "code" ? indented(text) : text}</div>
  </section>`;

/** @param {{ call: Record<string, string | null> }} props */
const McpCall = ({ call }) =>
  html`<section aria-label="Call">
    <h3>Call<${Copy} text=${JSON.stringify(call, null, 2)} /></h3>
    <dl class="facts box code">
      ${Object.entries(call).map(
        ([name, value]) =>
          html`<div>
            <dt>${name}</dt>
            <dd class="text">${value === null ? html`<span class="muted">null</span>` : indented(value)}</dd>
          </div>`,
      )}
    </dl>
  </section>`;

/** @param {{ heading: string, messages: Message[] }} props */
function Conversation({ heading, messages }) {
  const [shown, setShown] = useState(LATEST_MESSAGES + 1 >= messages.length ? messages.length : LATEST_MESSAGES);
  const hidden = Math.max(0, messages.length - shown);
  return (
    messages.length > 0 &&
    html`<section aria-label=${heading}>
      <h3>${heading}<${Copy} text=${JSON.stringify(messages, null, 2)} /></h3>
      ${hidden > 0 && html`<button class="earlier" onClick=${() => setShown(shown + MORE_MESSAGES)}>${plural(hidden, "earlier message")}</button>`}
      ${messages.slice(hidden).map(
        ({ role, parts }) =>
          html`<div class="message box ${role}">
            <small>${role}</small>
            ${parts.slice(0, MAX_PARTS).map(partView)}
            ${parts.length > MAX_PARTS && html`<small>and ${plural(parts.length - MAX_PARTS, "more part")}, which Copy includes</small>`}
          </div>`,
      )}
    </section>`
  );
}

/** @param {Part} part */
function partView({ type, content, name, arguments: sent, response }) {
  if (type === "text") return html`<div class="text">${content}</div>`;
  if (type === "reasoning") return html`<div class="text reasoning">${content}</div>`;
  return html`<div class="text code">
    ${type === "tool_call" && html`<b>→ ${name}</b> `}${indented(sent ?? response ?? content ?? "")}
  </div>`;
}

// Messages, with those that the reader has seen before folded away.

import { plural } from "./format.js";
import { html, useState } from "./preact.js";
import { Body } from "./text.js";
import { Copy } from "./widgets.js";

const MESSAGES_AT_ONCE = 50;
const MAX_PARTS = 100;

/**
 * @param {object} props
 * @param {string} props.heading
 * @param {Message[]} props.messages
 * @param {import("./text.js").Images} props.images
 * @param {number[]} [props.unfolded] The indexes of the messages that show at first, if not all.
 * @param {string} [props.note]
 */
export function Conversation({ heading, messages, images, unfolded = [...messages.keys()], note }) {
  const [opened, setOpened] = useState(/** @type {number[]} */ ([]));
  if (messages.length === 0) return null;

  const shown = new Set([...unfolded.slice(-MESSAGES_AT_ONCE), ...opened]);
  /** @type {(number | number[])[]} */
  const items = [];
  for (const index of messages.keys()) {
    const last = items.at(-1);
    if (shown.has(index)) items.push(index);
    else if (Array.isArray(last)) last.push(index);
    else items.push([index]);
  }
  /** @param {number[]} folded */
  const fold = (folded) =>
    html`<button key="fold ${folded[0]}" class="earlier" onClick=${() => setOpened([...opened, ...folded.slice(-MESSAGES_AT_ONCE)])}>
      ${plural(folded.length, "earlier message")}
    </button>`;
  return html`<section aria-label=${heading}>
    <h3><span>${heading} <small>${note}</small></span><${Copy} text=${JSON.stringify(messages, null, 2)} /></h3>
    ${items.map((item) => (Array.isArray(item) ? fold(item) : html`<${MessageView} key=${item} ...${messages[item]} images=${images} />`))}
  </section>`;
}

/** @param {Message & { images: import("./text.js").Images }} props */
const MessageView = ({ role, parts, images }) =>
  html`<div class="message box ${role}">
    <small>${role}</small>
    ${parts.slice(0, MAX_PARTS).map(
      ({ type, content, name, arguments: sent, response }) =>
        html`${type === "tool_call" && html`<b class="code">→ ${name}</b>`}
          <${Body} text=${sent ?? response ?? content ?? ""} kind=${type === "text" || type === "reasoning" ? type : "code"} images=${images} onlyImages=${type === "other"} />`,
    )}
    ${parts.length > MAX_PARTS && html`<small>and ${plural(parts.length - MAX_PARTS, "more part")}, which Copy includes</small>`}
  </div>`;

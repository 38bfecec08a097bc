// Small pieces that several pages share.

import { ApiError } from "./api.js";
import { html, useState } from "./preact.js";

/** @param {{ status: string }} props */
export const Status = ({ status }) => html`<span class="status ${status}">${status.replace("_", " ")}</span>`;

/** @param {{ error?: Error }} props */
export const Problem = ({ error }) =>
  error &&
  html`<p class="problem" role="alert">
    ${error instanceof ApiError ? error.message : "The gateway does not answer. Trying again…"}
  </p>`;

/** @param {{ text: string, label?: string }} props */
export function Copy({ text, label = "Copy" }) {
  const [copied, setCopied] = useState(false);
  const copy = () => {
    // navigator.clipboard is missing on plain HTTP, which is how many gateways are reached.
    /** @param {ClipboardEvent} event */
    const fill = (event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill);
    setCopied(document.execCommand("copy"));
    document.removeEventListener("copy", fill);
    setTimeout(() => setCopied(false), 1200);
  };
  return html`<button class="quiet" onClick=${copy}>${copied ? "Copied" : label}</button>`;
}

/** @param {{ run: () => Promise<unknown>, children: Html }} props A button for work that takes a while and may fail. */
export function Action({ run, children }) {
  const [state, setState] = useState(/** @type {{ busy?: boolean, error?: Error }} */ ({}));
  const start = () => {
    setState({ busy: true });
    run().then(
      () => setState({}),
      (error) => setState({ error }),
    );
  };
  return html`<button disabled=${state.busy} onClick=${start}>${children}</button>
    ${state.error && html`<span class="bad" role="alert">${state.error.message}</span>`}`;
}

/** @param {{ of: [name: string, value: Html, kind?: string][], kind?: string }} props Pairs without a value are left out. */
export const Facts = ({ of, kind = "facts" }) =>
  html`<dl class=${kind}>
    ${of
      .filter(([, value]) => value != null)
      .map(
        ([name, value, own]) =>
          html`<div class=${own}>
            <dt>${name}</dt>
            <dd>${value}</dd>
          </div>`,
      )}
  </dl>`;

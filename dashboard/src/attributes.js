// A span as it was sent, with what the gateway added.

import { Shortened } from "./content.js";
import { plural } from "./format.js";
import { useApi } from "./hooks.js";
import { indented } from "./json.js";
import { html, useState } from "./preact.js";
import { MAX_CHARS } from "./text.js";
import { Copy, Facts, Problem } from "./widgets.js";

const MAX_SHOWN = 1000;

/** @typedef {{ key?: string, value?: Record<string, any> }} Attribute */

/** @param {{ path: string, open: boolean }} props */
export function RawAttributes({ path, open }) {
  const [wanted, setWanted] = useState(open);
  /** @type {{ data?: any, error?: Error }} */
  const { data, error } = useApi(wanted ? `${path}?max_chars=${MAX_CHARS}` : null);
  const resource = data?.resourceSpans[0];
  const scope = resource?.scopeSpans[0];
  const span = scope?.spans[0];
  return html`<details class="raw" open=${open} onToggle=${() => setWanted(true)}>
    <summary>Raw attributes</summary>
    <${Problem} error=${error} />
    ${
      span &&
      html`${data.truncated && html`<${Shortened} path=${path} />`}
        <h3>Span ${span.name}<${Copy} text=${JSON.stringify({ resourceSpans: data.resourceSpans }, null, 2)} /></h3>
        <${Attributes} of=${span.attributes} />
        ${span.events?.slice(0, MAX_SHOWN).map(
          (/** @type {any} */ event) =>
            html`<h3>Event ${event.name}</h3>
              <${Attributes} of=${event.attributes} />`,
        )}
        ${span.links?.slice(0, MAX_SHOWN).map(
          (/** @type {any} */ link) =>
            html`<h3>Link ${link.traceId} ${link.spanId}</h3>
              <${Attributes} of=${link.attributes} />`,
        )}
        <h3>Scope ${scope.scope?.name} ${scope.scope?.version}</h3>
        <${Attributes} of=${scope.scope?.attributes} />
        <h3>Resource</h3>
        <${Attributes} of=${resource.resource?.attributes} />`
    }
  </details>`;
}

/** @param {{ of?: Attribute[] }} props */
const Attributes = ({ of = [] }) =>
  html`<${Facts} kind="attributes code" of=${of.slice(0, MAX_SHOWN).map(({ key, value }) => [key, indented(text(value))])} />
    ${of.length > MAX_SHOWN && html`<small>and ${plural(of.length - MAX_SHOWN, "more attribute")}, which Copy includes</small>`}`;

/**
 * @param {Attribute["value"]} value
 * @returns {string}
 */
function text(value = {}) {
  if (value.arrayValue) return `[${(value.arrayValue.values ?? []).map(text).join(", ")}]`;
  if (value.kvlistValue) {
    return `{${(value.kvlistValue.values ?? []).map((/** @type {Attribute} */ each) => `${each.key}: ${text(each.value)}`).join(", ")}}`;
  }
  return String(Object.values(value)[0] ?? "");
}

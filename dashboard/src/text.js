// A text from a trace. It never becomes markup or a link. Only the images that came inside the trace are shown.

import { count, plural } from "./format.js";
import { useApi } from "./hooks.js";
import { indented } from "./json.js";
import { html } from "./preact.js";
import { Copy } from "./widgets.js";

/** More of one text would make the page slow. */
export const MAX_CHARS = 50_000;

const MAX_IMAGES = 20;

/** @typedef {{ path: string, count: number }} Images Where a step's images are. Its texts have `[image N]` for each. */

/** @param {{ heading: string, text?: string | null, kind?: string, images?: Images }} props */
export const Text = ({ heading, text, kind = "", images }) =>
  text != null &&
  html`<section aria-label=${heading}>
    <h3>${heading}<${Copy} text=${text} /></h3>
    <${Body} text=${text} kind="box ${kind}" images=${images} />
  </section>`;

/** @param {{ text: string, kind?: string, images?: Images, onlyImages?: boolean }} props `onlyImages` hides a text that has any. */
export function Body({ text, kind = "", images, onlyImages }) {
  const isCut = text.length > MAX_CHARS + 1;
  const shown = indented(isCut ? `${text.slice(0, MAX_CHARS)}…` : text);
  const numbers = [...text.matchAll(/\[image ([1-9]\d*)]/g)]
    .map(([, n]) => Number(n))
    .filter((n) => n <= (images?.count ?? 0));
  return html`${!(onlyImages && numbers.length > 0) && html`<div class="text ${kind} ${shown.includes("\n  ") && shown !== text && !isCut && "code"}">${shown}</div>`}
    ${isCut && html`<small>These are the first ${count(MAX_CHARS)} characters. Copy has all.</small>`}
    ${numbers.slice(0, MAX_IMAGES).map((n) => html`<${Picture} key=${n} path="${images?.path}/images/${n}" number=${n} />`)}
    ${numbers.length > MAX_IMAGES && html`<small>and ${plural(numbers.length - MAX_IMAGES, "more image")}</small>`}`;
}

/** @param {{ path: string, number: number }} props */
function Picture({ path, number }) {
  /** @type {{ data?: { mime_type: string, data: string } }} */
  const { data: image } = useApi(path);
  /** @param {{ target: Element }} event */
  const enlarge = ({ target }) => target.classList.toggle("enlarged");
  return image
    ? html`<img class="picture" alt="Image ${number}" src="data:${image.mime_type};base64,${image.data}" onClick=${enlarge} />`
    : html`<small>Image ${number}</small>`;
}

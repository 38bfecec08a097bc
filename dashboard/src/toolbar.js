import { html } from "./preact.js";
import { Facts } from "./widgets.js";

/** @type {[string, string][]} */
const KEYS = [
  ["↑ ↓", "Move"],
  ["← →", "Close, open"],
  ["/", "Find; then Enter, or n and N"],
  ["e E", "Next and previous failure"],
  ["m M", "Next and previous matching turn"],
  ["+ −", "Zoom; or pinch, or Ctrl and the wheel"],
  ["z", "Zoom to the selection; or double-click"],
  ["0", "Fit the session"],
  ["[ ]", "Pan; or drag"],
  ["Esc", "Back to the sessions"],
];

/** @typedef {{ events: boolean, fold: boolean, others: boolean }} Options */

/**
 * @param {object} props
 * @param {Options} props.options
 * @param {(options: Options) => void} props.setOptions
 * @param {(factor: number) => void} props.scale
 * @param {() => void} props.fit
 * @param {() => void} props.toSelection
 */
export function Toolbar({ options, setOptions, scale, fit, toSelection }) {
  /** @type {(name: keyof Options, label: string) => Html} */
  const check = (name, label) =>
    html`<label>
      <input type="checkbox" checked=${options[name]} onChange=${() => setOptions({ ...options, [name]: !options[name] })} />
      ${label}
    </label>`;
  return html`<div class="toolbar">
    <span class="group">
      <button aria-pressed=${!options.events} onClick=${() => setOptions({ ...options, events: false })}>Tree</button>
      <button aria-pressed=${options.events} onClick=${() => setOptions({ ...options, events: true })}>Events</button>
    </span>
    ${!options.events && check("fold", "Fold repeats")} ${check("others", "Other spans")}
    <small class="legend" title="What the turn's elapsed time was spent in"><span class="critical" /> Critical path</small>
    <span class="group right">
      <button aria-label="Zoom out" onClick=${() => scale(0.5)}>−</button>
      <button aria-label="Zoom in" onClick=${() => scale(2)}>+</button>
      <button onClick=${toSelection}>Selection</button>
      <button onClick=${fit}>Fit</button>
    </span>
    <details class="keys">
      <summary>Keys</summary>
      <div class="card"><${Facts} of=${KEYS} /></div>
    </details>
  </div>`;
}

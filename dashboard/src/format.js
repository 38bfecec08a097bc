// Figures and times as people read them.

/** @param {number | null | undefined} value Unknown is never shown as 0. */
export const count = (value) => (value == null ? "unknown" : value.toLocaleString("en-US"));

/**
 * @param {number} value
 * @param {string} noun
 */
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {number} value In the gateway's one currency. */
export const amount = (value) =>
  value.toLocaleString(
    "en-US",
    value < 1 ? { maximumSignificantDigits: 3 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 },
  );

/** @param {{ cost?: number | null, cost_partial?: boolean }} of */
export const cost = (of) => (of.cost == null ? "unknown" : amount(of.cost) + (of.cost_partial ? " (partial)" : ""));

/** @type {Record<CostSource, string>} */
const SOURCES = { configured: "your prices", reported: "costs that the spans reported", list: "list prices in USD" };

/** @param {(CostSource | undefined)[]} sources */
export function costSources(sources) {
  const used = Object.entries(SOURCES).filter(([source]) => sources.some((each) => each === source));
  return used.length === 0 ? "" : `Cost is from ${new Intl.ListFormat("en").format(used.map(([, words]) => words))}.`;
}

/** @param {number | null} share */
export const percent = (share) => (share === null ? "unknown" : `${Number((100 * share).toPrecision(3))}%`);

/** @param {number} ms */
export function duration(ms) {
  /** @param {number} value */
  const short = (value) => Number(value.toPrecision(3));
  if (ms < 999.5) return `${ms < 0.001 ? 0 : short(ms)} ms`;
  if (ms < 120_000) return `${short(ms / 1000)} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.round(seconds / 60);
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${Math.round(minutes / 1440)} days`;
}

/** @type {Intl.DateTimeFormatOptions} */
const CLOCK = { hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" };
const MOMENT = new Intl.DateTimeFormat(undefined, { ...CLOCK, year: "numeric", month: "short", day: "numeric" });
const INSTANT = new Intl.DateTimeFormat(undefined, {
  ...CLOCK,
  month: "short",
  day: "numeric",
  fractionalSecondDigits: 3,
});

/** @param {number} ms */
export const moment = (ms) => MOMENT.format(ms);

/** @param {number} ms */
export const instant = (ms) => INSTANT.format(ms);

/** @param {number} ms */
export function ago(ms) {
  const minutes = Math.floor((Date.now() - ms) / 60_000);
  if (minutes < -1 || minutes >= 24 * 60) return new Date(ms).toLocaleDateString(undefined, { dateStyle: "medium" });
  return minutes < 1 ? "just now" : minutes < 60 ? `${minutes} min ago` : `${Math.floor(minutes / 60)} h ago`;
}

/** @param {Step} step */
export const title = (step) =>
  ({
    agent: step.agent_name ?? step.agent_id,
    generation: step.model,
    tool: step.tool_name,
    other: undefined,
  })[step.type] ??
  (step.name || "(no name)");

/** @param {string} text If it is JSON, it is laid out as text, since parsing would round large numbers. */
export function indented(text) {
  try {
    if (typeof JSON.parse(text) !== "object") return text;
  } catch {
    return text;
  }
  let depth = 0;
  const line = () => "\n" + "  ".repeat(Math.min(depth, 20));
  return text.replace(/"(?:[^"\\]+|\\.)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
    depth += token === "{" || token === "[" ? 1 : token === "}" || token === "]" ? -1 : 0;
    if (token === "{" || token === "[" || token === ",") return token + line();
    if (token === "}" || token === "]") return line() + token;
    return token === ":" ? ": " : token.trim();
  });
}

/** @param {number} size */
export function bytes(size) {
  const unit = Math.min(4, Math.floor(Math.log2(size || 1) / 10));
  return unit === 0 ? `${size} B` : `${(size / 1024 ** unit).toFixed(1)} ${" KMGT"[unit]}iB`;
}

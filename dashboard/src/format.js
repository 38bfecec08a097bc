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
  if (ms < 59_950) return `${short(ms / 1000)} s`;
  const [seconds, minutes, hours] = [1000, 60_000, 3_600_000].map((unit) => Math.round(ms / unit));
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
  return `${Math.floor(hours / 24)}d ${hours % 24}h`;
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

/** @param {number} size */
export function bytes(size) {
  const unit = Math.min(4, Math.floor(Math.log2(size || 1) / 10));
  return unit === 0 ? `${size} B` : `${(size / 1024 ** unit).toFixed(1)} ${" KMGT"[unit]}iB`;
}

// Keeps a session's turns, and the steps of those that are open on the page, up to date.

import { get, sessionPath } from "./api.js";
import { LIVE_MS, useSettled } from "./hooks.js";
import { useEffect, useRef, useState } from "./preact.js";
import { rowKey } from "./rows.js";

const PREVIEWS_AT_ONCE = 100;

/** @param {{ turngate: Figures }} owner Differs whenever it has changed. */
const version = (owner) => JSON.stringify(owner.turngate);

/**
 * Runs a load whenever `wanted` has changed: one at a time, and again after a failure.
 *
 * @param {string} wanted
 * @param {() => Promise<void>} load
 */
function useCatchUp(wanted, load) {
  const [done, setDone] = useState({ wanted: "" });
  const busy = useRef(false);
  useEffect(() => {
    if (busy.current || done.wanted === wanted) return;
    busy.current = true;
    /** @param {string} reached */
    const finish = (reached) => {
      busy.current = false;
      setDone({ wanted: reached });
    };
    load().then(
      () => finish(wanted),
      () => setTimeout(finish, LIVE_MS, ""),
    );
  }, [wanted, done]);
}

/** @param {Session} session */
export function useTurns(session) {
  const [turns, setTurns] = useState(/** @type {Turn[]} */ ([]));
  useCatchUp(version(session), async () => {
    // As a rule only open turns change. If the sums say otherwise, all are read again.
    const open = turns.findIndex((turn) => turn.turngate.outcome === "in_progress");
    const settled = open < 0 ? turns : turns.slice(0, open);
    const all = await readOn(session.id, settled).catch(() => []);
    setTurns(settled.length > 0 && addsUp(all, session) ? all : await readOn(session.id, []));
  });
  return turns;
}

/**
 * @param {string} session
 * @param {Turn[]} known
 */
async function readOn(session, known) {
  const turns = [...known];
  for (let more = true; more;) {
    const after = encodeURIComponent(turns.at(-1)?.id ?? "");
    const page = await get(`${sessionPath(session, "turns")}?order=asc&limit=100&after=${after}`);
    turns.push(...page.data);
    more = page.has_more;
  }
  return turns;
}

/**
 * @param {Turn[]} turns
 * @param {Session} session
 */
function addsUp(turns, session) {
  /** @type {((figures: Figures) => number)[]} */
  const sums = [(each) => each.spans, (each) => each.errors, (each) => each.usage.input_tokens ?? 0];
  return sums.every(
    (figure) => turns.reduce((sum, turn) => sum + figure(turn.turngate), 0) === figure(session.turngate),
  );
}

/**
 * @param {string} session
 * @param {Turn[]} wanted
 * @returns {Map<string, Step[]>} By turn id.
 */
export function useSteps(session, wanted) {
  const [steps, setSteps] = useState(/** @type {Map<string, Step[]>} */ (new Map()));
  const versions = useRef(new Map());
  useCatchUp(wanted.map(version).join(), async () => {
    for (const turn of wanted.filter((each) => versions.current.get(each.id) !== version(each))) {
      const outline = await get(sessionPath(session, "turns", turn.id, "spans"));
      versions.current.set(turn.id, version(turn));
      setSteps((before) => new Map(before).set(turn.id, outline.data));
    }
  });
  return steps;
}

/**
 * The outline of a large turn has previews for only some of its steps. This loads the others for the rows in sight.
 *
 * @param {string} session
 * @param {Row[]} rows
 * @returns {Map<string, string | null>} By the row's key.
 */
export function usePreviews(session, rows) {
  const [previews, setPreviews] = useState(/** @type {Map<string, string | null>} */ (new Map()));
  const lacking = rows.filter(
    ({ kind, key, steps: [step] }) =>
      kind === "step" && step.preview === undefined && (step.type !== "other" || step.activity) && !previews.has(key),
  );
  const turn = lacking[0]?.turn.id;
  const ids = lacking
    .filter((row) => row.turn.id === turn)
    .slice(0, PREVIEWS_AT_ONCE)
    .map(({ steps }) => steps[0].span_id);
  useSettled(
    async (signal) => {
      if (!turn) return;
      // A row does without its preview if this fails.
      const found = await get(`${sessionPath(session, "turns", turn, "previews")}?span_ids=${ids}`, signal).catch(
        () => null,
      );
      if (found)
        setPreviews(new Map([...previews, ...ids.map((id) => /** @type {const} */ ([rowKey(turn, id), found[id]]))]));
    },
    [turn, ids.join()],
  );
  return previews;
}

// A running turn may get another session or id once the span that names it arrives. This follows it there.

import { LIVE_MS, useApi } from "./hooks.js";
import { useEffect } from "./preact.js";
import { replace } from "./route.js";

/** @type {Map<string, string>} The trace ids of the turns that were shown, by session and turn. */
const traces = new Map();

/** @type {(session?: string, turn?: string) => string} */
const keyOf = (session, turn = "") => JSON.stringify([session, turn]);

/** @type {(route: Route, shown: Turn) => void} */
export function remember({ session, turn }, shown) {
  traces.set(keyOf(session, turn), shown.turngate.trace_id);
}

/**
 * Returns whether what is missing is known to be nowhere else either.
 *
 * @param {Route} route
 * @param {boolean} missing
 */
export function useMoved({ session, turn, step, query }, missing) {
  const trace = traces.get(keyOf(session, turn)) ?? (turn ?? session)?.match(/^(?:turn|sess)_([0-9a-f]{32})$/)?.[1];
  const id = trace ?? turn;
  /** @type {{ data?: { data: Match[] }, error?: Error, stale: boolean }} */
  const { data, stale } = useApi(missing && id ? `v1/dashboard/search?q=${encodeURIComponent(id)}` : null, LIVE_MS);
  const matches = (stale ? undefined : data?.data)?.filter((match) =>
    trace ? match.turn.turngate.trace_id === trace : match.session.id === session && match.turn.id === turn,
  );
  const found = matches?.length === 1 ? matches[0] : undefined;
  useEffect(() => {
    if (found && (found.session.id !== session || found.turn.id !== turn))
      replace({ session: found.session.id, turn: found.turn.id, step, query });
  }, [found]);
  return missing && (!id || (!stale && !found));
}

// The packaged gateway in a process of its own, and spans to send it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const GATEWAY = join(import.meta.dirname, "../../gateway");
const EPOCH_MS = Date.parse("2026-03-02T09:00:00Z");

export async function startGateway(settings = "") {
  const folder = mkdtempSync(join(tmpdir(), "turngate-"));
  const receivers = "receivers: {otlp: {protocols: {http: {endpoint: '127.0.0.1:0'}}}}";
  writeFileSync(join(folder, "config.yaml"), `${receivers}\nturns: {grace: 200ms}\n${settings}`);
  const java = spawn("java", ["-jar", join(GATEWAY, "target/turngate.jar"), "serve", "--config", "config.yaml"], {
    cwd: folder,
  });
  let log = "";
  const url = await new Promise((resolve, reject) => {
    java.stderr.on("data", (more) => {
      const listening = (log += more).match(/Listening on ([^\s,]+).*, with/);
      if (listening) resolve(listening[1]);
    });
    java.on("exit", () => reject(new Error(log)));
  });

  const post = async (path, type, body, key = "") => {
    const reply = await fetch(url + path, {
      method: "POST",
      body,
      headers: { "content-type": type, "x-api-key": key },
    });
    if (!reply.ok) throw new Error(await reply.text());
  };
  return {
    url,
    post,
    pid: java.pid,
    apiUrl: log.match(/(\S+) \(api\)/)?.[1],
    send: (spans, { scope = "test", key } = {}) =>
      post(
        "/v1/traces",
        "application/json",
        JSON.stringify({ resourceSpans: [{ scopeSpans: [{ scope: { name: scope }, spans }] }] }),
        key,
      ),
    async replay(name) {
      const file = (part) => readFileSync(join(GATEWAY, "recordings", name, part));
      for (const request of JSON.parse(file("case.json")).requests)
        await post(request.path, request.content_type, file(request.file));
    },
    /** Waits until the session has this many closed turns and, since a large one is stored in pieces, spans. */
    async stored(session, turns = 1, spans = 1) {
      for (let tries = 0; tries < 300; tries++, await sleep(100)) {
        const found = await (await fetch(`${url}/v1/agents/sessions/${encodeURIComponent(session)}`)).json();
        if (found.turngate?.turns === turns && found.turngate.spans >= spans && found.status !== "in_progress") return;
      }
      throw new Error(`${session} was not stored`);
    },
    async stop() {
      if (java.kill()) await once(java, "exit");
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

const OPERATIONS = { agent: "invoke_agent", generation: "chat", tool: "execute_tool" };
const NAMES = { agent: "gen_ai.agent.name", generation: "gen_ai.request.model", tool: "gen_ai.tool.name" };

/** Times are in milliseconds. */
export function span(
  type,
  name,
  { trace = 1, id = 1, parent, from = 0, to = from + 1000, session, said, error, more },
) {
  const message = (role, content) => content && JSON.stringify([{ role, parts: [{ type: "text", content }] }]);
  const attributes = {
    "gen_ai.operation.name": OPERATIONS[type],
    [NAMES[type]]: NAMES[type] && name,
    "session.id": session,
    "gen_ai.input.messages": message("user", said?.[0]),
    "gen_ai.output.messages": message("assistant", said?.[1]),
    ...more,
  };
  return {
    traceId: trace.toString(16).padStart(32, "0"),
    spanId: id.toString(16).padStart(16, "0"),
    parentSpanId: parent?.toString(16).padStart(16, "0"),
    name,
    startTimeUnixNano: `${EPOCH_MS + from}000000`,
    endTimeUnixNano: `${EPOCH_MS + to}000000`,
    status: error && { code: 2, message: error },
    attributes: Object.entries(attributes)
      .filter(([, value]) => value)
      .map(([key, stringValue]) => ({ key, value: { stringValue } })),
  };
}

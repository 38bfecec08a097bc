// The API as programs use it: OpenAI's Node SDK, the recipes in the manual, and the OpenAPI file.

import Ajv from "ajv/dist/2020.js";
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import OpenAI from "openai";
import { parse } from "yaml";
import { span, startGateway } from "./gateway.js";

let gateway, other;

before(async () => {
  [gateway, other] = await Promise.all([startGateway(), startGateway()]);
  await gateway.replay("worked-example");
  await gateway.send(
    Array.from({ length: 44 }, (_, n) =>
      span("agent", "helper", { trace: n + 1, session: "sess_123", from: 1e12 + n }),
    ),
  );
  await gateway.send(
    Array.from({ length: 50 }, (_, n) =>
      span("agent", "support", { trace: n + 100, session: `a/b ${Math.min(n, 24)}`, from: n }),
    ),
  );
  await gateway.stored("sess_123", 45);
  await gateway.stored("a/b 24", 26);
});
after(() => Promise.all([gateway.stop(), other.stop()]));

async function all(pages) {
  const rows = [];
  for await (const row of pages) rows.push(row);
  return rows;
}

test("the Node SDK pages through every list", async () => {
  const { sessions } = new OpenAI({ baseURL: `${gateway.url}/v1`, apiKey: "any" }).beta.agents;
  const small = { limit: 2, order: "asc" };

  assert.equal((await all(sessions.list({ limit: 7 }))).length, 26);
  assert.equal((await all(sessions.list({ agent_id: "support", ...small }))).length, 25);
  const turns = await all(sessions.turns.list("sess_123", small));
  assert.deepEqual(
    (await all(sessions.traces.list("sess_123", small))).map(({ id }) => id),
    turns.map(({ id }) => id),
  );
  assert.equal(turns.length, 45);
  const items = await all(sessions.items.list("sess_123", small));
  assert.equal(items.at(-1).phase, "final_answer");
  assert.deepEqual(await all(sessions.turns.items.list(turns[0].id, { session_id: "sess_123", ...small })), items);
  const subagents = await all(sessions.subagents.list("sess_123", { limit: 1 }));
  assert.deepEqual(
    subagents.map(({ usage }) => usage.total_tokens),
    [89_971, 34_540],
  );
  const work = await all(sessions.subagents.items.list(subagents[0].id, { session_id: "sess_123", ...small }));
  assert.deepEqual(
    work.filter(({ type }) => type === "mcp_call").map((call) => call.server_label),
    ["notion", "notion"],
  );
});

test("the manual's recipes give payloads that an OTLP endpoint accepts", async () => {
  const manual = readFileSync(join(import.meta.dirname, "../../docs/api.md"), "utf8");
  const [onePage, ...rest] = [...manual.matchAll(/```sh\n(.*?)```/gs)].map(([, code]) =>
    code.replaceAll("http://127.0.0.1:4318", gateway.url),
  );
  const [helpers, oneSession, oneAgent] = rest;
  const spansOf = async (script) => {
    const { stdout } = await promisify(execFile)("bash", ["-euc", script], { maxBuffer: 1e8 });
    await other.post("/v1/traces", "application/json", stdout);
    return JSON.parse(stdout)
      .resourceSpans.flatMap((each) => each.scopeSpans)
      .flatMap((each) => each.spans).length;
  };

  assert.equal(await spansOf(onePage), 24 + 19);
  assert.equal(await spansOf(helpers + oneSession), 24 + 44);
  assert.equal(await spansOf(helpers + oneAgent), 50);
  await other.stored("sess_123", 45);
  await other.stored("a/b 24", 26);
});

test("replies are as the OpenAPI file says", async () => {
  const file = parse(await (await fetch(`${gateway.url}/openapi.yaml`)).text());
  const ajv = new Ajv({ strict: false }).addSchema(file, "api");
  const first = async (path) =>
    (await (await fetch(`${gateway.url}/v1/agents/sessions/sess_123${path}?order=asc`)).json()).data[0].id;
  const subagent = encodeURIComponent(await first("/subagents"));
  const [turn, run] = [await first("/turns"), await first(`/subagents/${subagent}/turns`)];

  const reads = Object.entries(file.paths).filter(
    ([path, { get }]) => get?.responses[200].content["application/json"] && !/{exporter}|{image}/.test(path),
  );
  assert.ok(reads.length > 20);
  for (const [template, { get }] of reads) {
    const values = {
      session_id: "sess_123",
      subagent_id: subagent,
      turn_id: template.includes("subagent") ? run : turn,
      span_id: "00a0000000000002",
    };
    const path = template.replace(/{(\w+)}/g, (_, name) => values[name]).replace(/find$/, "find?q=notion");
    const reply = await (await fetch(gateway.url + path)).json();
    assert.ok(
      ajv.validate(`api${get.responses[200].content["application/json"].schema.$ref}`, reply),
      `${template}: ${ajv.errorsText()}`,
    );
  }
});

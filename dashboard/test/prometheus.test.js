// What config/ ships for monitoring, against the real programs.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { PRICES, busyTurn } from "./busy.js";
import { startGateway } from "./gateway.js";

const CONFIG = join(import.meta.dirname, "../../config");

test("promtool takes the alert rules", () => {
  assert.match(
    execFileSync("promtool", ["check", "rules", join(CONFIG, "prometheus/alerts.yaml")]).toString(),
    /SUCCESS/,
  );
});

test("the rules for agents fire on failures, spending and stalls alone", () => {
  assert.match(
    execFileSync("promtool", ["test", "rules", join(import.meta.dirname, "agent-rules.yaml")]).toString(),
    /SUCCESS/,
  );
});

async function startPrometheus(t, target) {
  const folder = mkdtempSync(join(tmpdir(), "prometheus-"));
  writeFileSync(
    join(folder, "prometheus.yml"),
    `scrape_configs: [{job_name: turngate, scrape_interval: 1s, static_configs: [{targets: ["${target}"]}]}]`,
  );
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const address = `127.0.0.1:${probe.address().port}`;
  await once(probe.close(), "close");
  const server = spawn(
    "prometheus",
    ["--config.file=prometheus.yml", "--storage.tsdb.path=data", `--web.listen-address=${address}`],
    { cwd: folder, stdio: "ignore" },
  );
  t.after(async () => {
    server.kill();
    await once(server, "exit");
    rmSync(folder, { recursive: true });
  });
  return async (query) => {
    const reply = await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`).catch(() => null);
    return reply?.ok ? (await reply.json()).data.result.map(({ value }) => Number(value[1])) : [];
  };
}

test("every query of the Grafana dashboard has a figure", async (t) => {
  const gateway = await startGateway(PRICES);
  t.after(gateway.stop);
  const ask = await startPrometheus(t, new URL(gateway.url).host);
  const { panels } = JSON.parse(readFileSync(join(CONFIG, "grafana/dashboard.json")));
  const unanswered = new Set(panels.flatMap(({ targets }) => targets.map(({ expr }) => expr)));
  assert.ok(unanswered.size > 10);

  let turns = 0;
  for (let round = 0; round < 40 && unanswered.size > 0; round++, await sleep(1000)) {
    await gateway.send(Array.from({ length: 10 }, () => busyTurn(++turns)).flat());
    for (const query of unanswered) {
      const values = await ask(query.replaceAll("$__rate_interval", "10s").replaceAll("$project", ".*"));
      if (values.some(/turngate_agent/.test(query) ? (value) => value > 0 : Number.isFinite)) unanswered.delete(query);
    }
  }
  assert.deepEqual([...unanswered], []);
  await gateway.stored(`s${turns}`);
  await sleep(2500);
  assert.deepEqual(await ask("sum(turngate_agent_tokens_total)"), [1500 * turns]);
});

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { listed, openPage, screenshot, startBrowser } from "./browser.js";
import { span, startGateway } from "./gateway.js";

let browser;
before(async () => (browser = await startBrowser()));
after(() => browser.close());

test("from an empty gateway to the failing step", async (t) => {
  const gateway = await startGateway();
  t.after(gateway.stop);
  const page = await openPage(t, browser, gateway.url);
  await page.getByText(`OTEL_EXPORTER_OTLP_ENDPOINT=${gateway.url}`).waitFor();

  await gateway.send(
    Array.from({ length: 40 }, (_, n) => span("other", "GET", { id: n + 1 })),
    { scope: "web" },
  );
  await assert.rejects(gateway.post("/v1/traces/v1/traces", "application/json", "{}"));
  await page.getByText("40 spans from scope web, none recognised").waitFor();
  await page.getByText("no such path").waitFor();
  await screenshot(page, "empty");

  for (const name of ["worked-example", "js-vercel-ai-v7-http-failed", "py-pydantic-ai-delegation"])
    await gateway.replay(name);
  await gateway.send([
    span("agent", "billing", {
      trace: 2,
      session: "order-17",
      said: ["Where is my refund?"],
      error: "gave up",
      to: 3000,
    }),
    span("generation", "tiny-model", { trace: 2, id: 2, parent: 1, error: "rate limit" }),
  ]);
  await listed(page, 4);
  await gateway.stored("order-17");
  await screenshot(page, "list");

  for (const [label, value] of [
    ["Search", "demo_capability_probe"],
    ["Model", "tiny-model"],
    ["Agent", "billing"],
    ["To", "2026-03-02"],
  ]) {
    await page.getByLabel(label, { exact: true }).fill(value);
    await listed(page, 1);
    await page.getByText("Clear").click();
    await listed(page, 4);
  }
  await page.getByLabel("Status").selectOption("failed");
  await listed(page, 2);
  await page.getByLabel("Status").blur();
  await page.keyboard.press("/");
  await page.keyboard.type("refunds");
  await listed(page, 1);
  for (const key of ["Enter", "j", "Enter"]) await page.keyboard.press(key);
  await page.getByLabel("Error").getByText("gave up").waitFor();
  await page.goBack();
  await listed(page, 1);

  await page.getByRole("link", { name: "Status" }).click();
  await page.getByRole("row", { name: /sessions.*none/ }).waitFor();
  await screenshot(page, "status");
});

test("a key signs in to its projects", async (t) => {
  const gateway = await startGateway(`auth:
  projects: {lab: {trace_export: false}}
  keys:
    - {key: in, project: lab, scopes: [ingest]}
    - {key: out, project: [shop, lab], scopes: [api.agents.read]}`);
  t.after(gateway.stop);
  await gateway.send([span("agent", "lead", { session: "s" })], { key: "in" });
  const page = await openPage(t, browser, gateway.url);
  const signIn = async (key) => {
    await page.getByLabel("Key").fill(key);
    await page.keyboard.press("Enter");
  };

  await signIn("in");
  await page.getByText("lacks the scope api.agents.read").waitFor();
  await screenshot(page, "sign-in");
  await signIn("out");
  await page.getByText("No sessions yet").waitFor();
  await page.getByLabel("Project").selectOption("lab");
  await page.locator("a.session").click();
  await page.getByRole("treeitem").getByText("lead").waitFor();
  assert.equal(await page.getByText("Download OTLP JSON").count(), 0);

  await page.getByText("Sign out").click();
  await page.getByLabel("Key").waitFor();
});

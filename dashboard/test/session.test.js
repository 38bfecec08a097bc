import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { details, fact, openPage, row, screenshot, startBrowser } from "./browser.js";
import { span, startGateway } from "./gateway.js";

const HOUR = 3_600_000;
let gateway, browser;

before(async () => {
  [gateway, browser] = await Promise.all([startGateway(), startBrowser()]);
  await gateway.replay("worked-example");
  await gateway.stored("sess_123");
});
after(() => Promise.all([browser.close(), gateway.stop()]));

const open = (t, session, options) =>
  openPage(t, browser, `${gateway.url}/#/sessions/${encodeURIComponent(session)}`, options);

const width = async (locator) => (await locator.boundingBox()).width;

test("the worked example has its figures", async (t) => {
  const page = await open(t, "sess_123");
  const summary = { Status: "idle", Model: "example-model", Turns: /^1$/, "Tool calls": /^10$/, Tokens: "252,468" };
  for (const [term, value] of Object.entries(summary)) await fact(page.getByLabel("Summary"), term, value);
  await fact(details(page), "Duration", "1m 37s");

  for (const [name, kind, tokens] of [
    ["Root agent", "root agent", "127,957"],
    ["Subagent A", "subagent", "34,540"],
    ["Subagent B", "subagent", "89,971"],
  ]) {
    await page.locator(".name.agent", { hasText: name }).click();
    await fact(details(page), "Total", tokens);
    assert.equal(await details(page).locator(".kind").textContent(), kind);
  }
  assert.equal(await page.locator(".mark.generation").count(), 11);
  assert.equal(await page.locator(".mark.tool").count(), 10);

  await page.locator(".name.generation").first().click();
  await details(page).getByLabel("Output").waitFor();
  await fact(details(page), "Reasoning", /unknown|\d/);
  await screenshot(page, "generation");

  await page.getByLabel("Fold repeats").check();
  await row(page, "6 generations").locator(".twisty").click();
  await screenshot(page, "folded");
  await page.getByRole("button", { name: "Events" }).click();
  assert.equal(await page.getByRole("treeitem").count(), 25);
  await screenshot(page, "events");
});

test("an 87 ms step can be clicked, zoomed to, linked to and read", async (t) => {
  const page = await open(t, "sess_123", { colorScheme: "dark", permissions: ["clipboard-read"] });
  const bar = page.getByTitle("demo_capability_probe · 87 ms");
  await bar.click();
  const call = {
    server_label: "demo_local",
    name: "demo_capability_probe",
    arguments: "{}",
    output: "ready",
    error: "null",
  };
  for (const [term, value] of Object.entries(call)) await fact(page.getByLabel("Call"), term, value);
  await details(page).getByText("Raw attributes").click();
  await fact(details(page), "mcp.method.name", "tools/call");
  await screenshot(page, "tool-dark");

  const small = await width(bar);
  await page.getByRole("button", { name: "Selection" }).click();
  assert.ok((await width(bar)) > 200);
  const { x, y } = await bar.boundingBox();
  await page.mouse.move(x + 100, y - 40);
  await page.mouse.down();
  await page.mouse.move(x + 60, y - 40, { steps: 4 });
  await page.mouse.up();
  assert.ok(Math.abs((await bar.boundingBox()).x - (x - 40)) < 2);
  await screenshot(page, "zoomed");
  await page.getByRole("button", { name: "Fit" }).click();
  assert.equal(await width(bar), small);

  await page.getByRole("button", { name: "Copy link" }).click();
  const linked = await openPage(t, browser, await page.evaluate(() => navigator.clipboard.readText()));
  await details(linked).getByRole("heading", { name: "demo_capability_probe" }).waitFor();
});

test("the session downloads as OTLP JSON", async (t) => {
  const page = await open(t, "sess_123");
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download OTLP JSON").click()]);
  const { resourceSpans } = JSON.parse(readFileSync(await download.path()));
  assert.equal(resourceSpans.flatMap((each) => each.scopeSpans).flatMap((each) => each.spans).length, 24);
});

test("turns that are hours apart stay wide, and keys lead to the first failure", async (t) => {
  await gateway.send([
    ...[0, 1, 2].map((n) =>
      span("agent", "lead", { trace: 10 + n, session: "apart", from: n * 5 * HOUR, to: n * 5 * HOUR + 9000 }),
    ),
    span("other", "retry loop", { trace: 11, id: 2, parent: 1, from: 5 * HOUR + 100, to: 5 * HOUR + 5000 }),
    span("tool", "charge", { trace: 11, id: 3, parent: 2, from: 5 * HOUR + 500, error: "card declined" }),
  ]);
  await gateway.stored("apart", 3);
  const page = await open(t, "apart");
  await row(page, "charge").waitFor();
  assert.ok((await width(page.locator(".bar.turn").first())) > (await width(page.locator(".ruler"))) / 4);
  await fact(page.getByLabel("Summary"), "Tokens", /^unknown/);
  assert.equal(await row(page, "retry loop").count(), 0);

  // The key is pressed before the page knows where the failures are.
  let answer;
  const pressed = new Promise((resolve) => (answer = resolve));
  await page.route(/\/find\?failed/, (request) => pressed.then(() => request.continue()));
  await page.reload();
  await page.getByText("Searching…").waitFor();
  await page.keyboard.press("e");
  answer();
  await page.getByLabel("Error").getByText("card declined").waitFor();
  await screenshot(page, "failure");
  await details(page).getByRole("link", { name: "retry loop" }).click();
  await page.getByRole("treeitem", { selected: true }).getByText("retry loop").waitFor();
  await page.keyboard.press("ArrowLeft");
  await row(page, "charge").waitFor({ state: "detached" });
  await page.keyboard.press("ArrowDown");
  await details(page).getByRole("heading", { name: "Turn 3" }).waitFor();
});

test("an open turn grows on the page, and is followed into its real session", async (t) => {
  const trace = 20;
  await gateway.send([span("tool", "first", { trace, id: 2, parent: 1 })]);
  const page = await open(t, `sess_${trace.toString(16).padStart(32, "0")}`);
  await fact(page.getByLabel("Summary"), "Status", "in progress");
  await gateway.send([span("tool", "second", { trace, id: 3, parent: 1 })]);
  await row(page, "second").waitFor();

  await gateway.send([span("agent", "lead", { trace, session: "real" })]);
  await page.waitForURL(/sessions\/real/);
  await fact(page.getByLabel("Summary"), "Status", "idle");
});

test("a turn of 10,000 spans and a prompt of 20 MB keep the page small", async (t) => {
  const chain = Array.from({ length: 10_000 }, (_, n) =>
    span("agent", `a${n}`, { trace: 30, id: n + 1, parent: n || undefined, session: "big", from: n, to: 20_000 }),
  );
  await gateway.send([
    ...chain,
    span("generation", "huge", {
      trace: 30,
      id: 20_000,
      parent: 10_000,
      from: 10_001,
      said: ["word ".repeat(4e6), "short"],
    }),
  ]);
  await gateway.stored("big", 1, 10_001);
  const page = await open(t, "big");
  await row(page, "a1").first().waitFor();
  await page.keyboard.press("End");
  await page.getByLabel("Output").getByText("short").waitFor();
  await page.getByText("Download it whole").waitFor();

  assert.ok((await page.getByRole("treeitem").count()) < 60);
  assert.ok((await page.content()).length < 200_000);
});

test("content stays text", async (t) => {
  const markup = `<img src="http://127.0.0.1:9/x" onerror="alert(1)"> ![x](http://127.0.0.1:9/y) <a href="//a">a</a>/?#%`;
  await gateway.send([
    span("agent", markup, {
      trace: 40,
      session: markup,
      said: [markup, markup],
      error: markup,
      more: { [markup]: markup, "user.id": markup },
    }),
  ]);
  await gateway.stored(markup);
  const page = await openPage(t, browser, gateway.url);
  await page.locator("a.session", { hasText: "onerror" }).click();
  await page.getByLabel("Input").getByText(markup).waitFor();
  await details(page).getByText("Raw attributes").click();
  await details(page).locator("dt", { hasText: "onerror" }).waitFor();

  assert.equal(await page.locator("main img, main a:not([href^='#/'])").count(), 0);
});

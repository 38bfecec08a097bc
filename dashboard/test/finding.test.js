// Finding a step, and not losing it again.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { details, listed, openPage, row, screenshot, selectedInView, startBrowser } from "./browser.js";
import { span, startGateway } from "./gateway.js";

const MINUTE = 60_000;
let gateway, browser;

before(async () => ([gateway, browser] = await Promise.all([startGateway(), startBrowser()])));
after(() => Promise.all([browser.close(), gateway.stop()]));

const open = (t, hash) => openPage(t, browser, `${gateway.url}/#/${hash}`);
const hex = (number, digits) => number.toString(16).padStart(digits, "0");
const call = (name, sent, where) =>
  span("tool", name, { parent: 1, ...where, more: { "gen_ai.tool.call.arguments": sent, ...where.more } });

/** A turn with three calls, a minute after the one before. */
const turn = (session, trace, question) => [
  span("agent", "Help Desk", {
    trace,
    session,
    from: trace * MINUTE,
    to: trace * MINUTE + 5000,
    said: [question, "Done."],
    more: { "gen_ai.agent.id": `${session}-bot` },
  }),
  ...[2, 3, 4].map((id) =>
    call("lookup", `{"order": "${trace}-${id}"}`, { trace, id, from: trace * MINUTE + id * 1000 }),
  ),
];

test("a search leads through every matching turn, and back to where the list was", async (t) => {
  await gateway.send([
    ...Array.from({ length: 30 }, (_, n) =>
      turn("chat", n + 1, n % 10 === 3 ? `東京 refund ${n}` : "京都の東口"),
    ).flat(),
    ...Array.from({ length: 40 }, (_, n) => turn(`other${n}`, n + 100, "東京 again")).flat(),
  ]);
  await gateway.stored("chat", 30);
  await gateway.stored("other39");
  const page = await open(t, "");
  await page.getByLabel("Agent", { exact: true }).fill("help desk");
  await page.getByLabel("Search").fill("東京");
  await page.getByLabel("Search").dispatchEvent("keydown", { key: "ArrowDown", isComposing: true });
  assert.equal(await page.evaluate(() => document.activeElement.ariaLabel), "Search");
  const chat = page.locator("a.session", { hasText: "3 matching turns" });

  for (const back of [() => page.keyboard.press("Escape"), () => page.goBack()]) {
    await listed(page, 41);
    await page.mouse.move(600, 500);
    await page.mouse.wheel(0, 5000);
    await page.waitForFunction(() => document.querySelector("main").scrollTop > 1000);
    await chat.click();
    await page.getByText("3 of 3 matching turns").waitFor();
    await page.getByLabel("Previous matching turn").click();
    await selectedInView(page, "東京 refund 13");
    await back();
    await listed(page, 41);
    assert.equal(await page.getByLabel("Search").inputValue(), "東京");
    assert.equal(await page.getByLabel("Agent", { exact: true }).inputValue(), "help desk");
    assert.ok((await chat.boundingBox()).y < 768);
    assert.equal(await page.evaluate(() => document.activeElement.dataset.session), "chat");
  }

  await page.getByLabel("Search").fill("17-3");
  await listed(page, 1);
  await screenshot(page, "search");
  await page.locator("a.session").click();
  await selectedInView(page, '"17-3"');

  const latest = await open(t, "sessions/chat");
  await row(latest, '"30-4"').waitFor();
  assert.ok((await row(latest, '"30-4"').boundingBox()).y < 768 - 27);
});

test("find reaches one call among 5,000, and each failure in turn", async (t) => {
  const where = (id) => ({ trace: 200, id, from: id * 10, to: id * 10 + 5 });
  const result = (id) => ({ "gen_ai.tool.call.result": id === 4200 ? "the Zanzibar clause" : "x".repeat(3000) });
  await gateway.send([
    span("agent", "coder", { trace: 200, session: "large", to: 60_000, error: "out of budget" }),
    ...Array.from({ length: 5000 }, (_, n) => n + 2).map((id) =>
      call(id === 4500 ? "read_file" : "grep", `{"n": ${id}}`, {
        ...where(id),
        more: result(id),
        error: { 10: "harmless", 3000: "timeout" }[id],
      }),
    ),
  ]);
  await gateway.stored("large", 1, 5001);
  const page = await open(t, "?q=large");
  await page.locator("a.session", { hasText: "out of budget" }).click();
  await page.getByLabel("Error").getByText("out of budget").waitFor();

  await page.keyboard.press("/");
  await page.keyboard.type("read_file");
  await selectedInView(page, '{"n": 4500}');
  await row(page, '{"n": 4501}').waitFor();
  await page.getByLabel("Find", { exact: true }).fill("zanzibar");
  await page.getByLabel("Result").getByText("Zanzibar").waitFor();
  await page.getByText("1 of 1 hit").waitFor();
  await screenshot(page, "find");

  for (const error of ["harmless", "timeout", "out of budget", "harmless"]) {
    await page.getByLabel("Next failure").click();
    await selectedInView(page, error);
  }
  await page.getByLabel("Previous failure").click();
  await page.getByText("3 of 3 failures").waitFor();

  await page.getByLabel("Next hit").click();
  await page.getByLabel("Fold repeats").check();
  await selectedInView(page, "4,999 × grep");
  await page.getByLabel("Fold repeats").uncheck();
  await selectedInView(page, '{"n": 4200}');
  await page.getByLabel("Find", { exact: true }).fill("nowhere");
  await page.getByText("No hits").waitFor();
});

test("a fifth turn closes no other, and late messages appear in the selected step", async (t) => {
  const silent = span("generation", "quiet-model", { trace: 302, id: 9, parent: 1, from: 302 * MINUTE });
  await gateway.send([...[301, 302, 303, 304].flatMap((trace) => turn("growing", trace, "Hi")), silent]);
  await gateway.stored("growing", 4);
  const page = await open(t, "sessions/growing");
  await row(page, "quiet-model").click();
  await page.getByText("This step came without content").waitFor();

  await gateway.send(turn("growing", 305, "Fifth"));
  const body = { kvlistValue: { values: [{ key: "content", value: { stringValue: "Sent as a log" } }] } };
  const logRecords = [{ traceId: silent.traceId, spanId: silent.spanId, eventName: "gen_ai.user.message", body }];
  await gateway.post(
    "/v1/logs",
    "application/json",
    JSON.stringify({ resourceLogs: [{ scopeLogs: [{ logRecords }] }] }),
  );
  await page.getByLabel("Summary").getByText("5", { exact: true }).waitFor();
  await page.getByLabel("Input").getByText("Sent as a log").waitFor();
  await page.waitForFunction(() => document.querySelector(".rows").style.height === `${26 * 28}px`);
  await selectedInView(page, "quiet-model");
});

test("a link to what is not there says so, and a turn that moves is followed without a word", async (t) => {
  await gateway.send(turn("known", 400, "Hi"));
  await gateway.stored("known");
  const page = await open(t, "sessions/known/turns/turn_nope");
  await page.getByText("This session has no turn turn_nope.").waitFor();
  assert.equal(await details(page).count(), 0);
  await page.goto(`${gateway.url}/#/sessions/known/turns/turn_${hex(400, 32)}/steps/${hex(77, 16)}`);
  await page.getByText(`This turn has no step ${hex(77, 16)}.`).waitFor();
  await page.goto(`${gateway.url}/#/sessions/nope`);
  await page.getByText("No such session").waitFor();

  await gateway.send([
    span("tool", "early", { trace: 401, id: 2, parent: 1, more: { "gen_ai.conversation.id": "made-up" } }),
  ]);
  await page.goto(`${gateway.url}/#/sessions/made-up`);
  await row(page, "early").click();
  await page.getByText("This step came without content").waitFor();
  await page.evaluate(() => {
    const note = () => (window.alarm ??= document.querySelector("[role=alert]")?.textContent);
    new MutationObserver(note).observe(document.body, { childList: true, subtree: true });
  });
  await gateway.send([span("agent", "lead", { trace: 401, session: "known" })]);
  await page.waitForURL(/sessions\/known/);
  await selectedInView(page, "early");
  assert.equal(await page.evaluate(() => window.alarm), undefined);
});

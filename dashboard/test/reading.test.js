// Reading a step, comparing turns, and doing so on a small screen.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { details, fact, listed, openPage, row, screenshot, startBrowser } from "./browser.js";
import { span, startGateway } from "./gateway.js";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const QUESTION = `Why does the nightly build fail? ${"It worked last week. ".repeat(30)}The end.`;
let gateway, browser;

const history = (messages) => ({
  "gen_ai.input.messages": JSON.stringify([{ role: "system", content: "You fix builds." }, ...messages]),
});
const earlier = Array.from({ length: 20 }, (_, n) => ({ role: n % 2 ? "assistant" : "user", content: `Message ${n}` }));
const picture = (url) => ({ type: "image_url", image_url: { url } });
const tool = (trace, id, name, sent, more) =>
  span("tool", name, {
    trace,
    id,
    parent: 1,
    from: trace * 1e7 + id * 1000,
    ...more,
    more: { "gen_ai.tool.call.arguments": sent },
  });

before(async () => {
  [gateway, browser] = await Promise.all([startGateway(), startBrowser()]);
  await gateway.replay("worked-example");
  const pictures = [picture(`data:image/png;base64,${PNG}`), picture("http://127.0.0.1:9/remote.png")];
  await gateway.send([
    span("agent", "coder", { session: "build", from: 1e7, to: 1e7 + 7_500_000, said: [QUESTION, "A flaky test."] }),
    span("generation", "big", { id: 2, parent: 1, from: 1e7 + 2000, more: history(earlier) }),
    span("generation", "big", {
      id: 3,
      parent: 1,
      from: 1e7 + 3000,
      more: history([...earlier, { role: "user", content: pictures }]),
    }),
    tool(
      1,
      4,
      "search",
      String.raw`{"city": "\u6771\u4eac \ud83d\ude00", "id": 12345678901234567890, "path": "C:\\u0041"}`,
    ),
    tool(1, 5, "read_file", '{"path": "pom.xml"}'),
    tool(1, 6, "bash", '{"command": "mvn test"}'),
    span("agent", "coder", {
      trace: 2,
      session: "build",
      from: 2e7,
      to: 2e7 + 9000,
      said: ["And today?", "It fails."],
    }),
    span("generation", "small", { trace: 2, id: 2, parent: 1, from: 2e7 + 2000 }),
    tool(2, 5, "read_file", '{"path": "pom.xml"}'),
    tool(2, 6, "bash", '{"command": "mvn verify"}', { error: "exit code 1" }),
  ]);
  await gateway.stored("build", 2);
  await gateway.stored("sess_123");
});
after(() => Promise.all([browser.close(), gateway.stop()]));

test("a generation shows what is new, with its pictures, and JSON is readable", async (t) => {
  const page = await openPage(t, browser, `${gateway.url}/#/sessions/build`, { permissions: ["clipboard-read"] });
  await row(page, "Turn 1").click();
  await fact(details(page), "Duration", "2h 5m");
  await page.getByLabel("User").getByText("The end.").waitFor();
  await page.getByLabel("User").getByRole("button", { name: "Copy" }).click();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), QUESTION);
  await screenshot(page, "turn");

  await row(page, "big").last().click();
  const input = page.getByLabel("Input");
  await input.getByText("1 new since the previous call").waitFor();
  await page.waitForFunction(() => document.querySelector("img.picture")?.naturalWidth === 1);
  await input.getByText("remote.png").waitFor();
  assert.equal(await input.locator("img").count(), 1);
  assert.equal(await input.locator(".message").count(), 1);
  assert.equal(await page.getByText("You fix builds.").isVisible(), false);
  await screenshot(page, "new-input");
  await input.getByText("20 earlier messages").click();
  await input.getByText("Message 0").waitFor();

  await row(page, "東京").click();
  assert.equal(
    await page.getByLabel("Call").locator(".text").textContent(),
    String.raw`{|  "city": "東京 😀",|  "id": 12345678901234567890,|  "path": "C:\\u0041"|}`.replaceAll("|", "\n"),
  );
});

test("two turns are compared step by step", async (t) => {
  const page = await openPage(t, browser, `${gateway.url}/#/sessions/build`);
  await page.getByText("Compare with the turn before").click();
  await page.getByText("5 of 6 steps differ").waitFor();
  const sides = (text) => page.locator(".pair", { hasText: text }).locator(".half").allInnerTexts();
  assert.deepEqual((await sides("search")).map(Boolean), [true, false]);
  assert.ok((await sides("read_file")).every((side) => side.includes("pom.xml")));
  await page.locator(".pair", { hasText: "mvn test" }).locator("summary").click();
  await page.getByLabel("Call").getByText("mvn verify").waitFor();
  await screenshot(page, "compare");
  await page.getByLabel("Only those").check();
  assert.equal(await page.locator(".pair").count(), 5);

  await page.goBack();
  await page.getByText("Pick to compare").click();
  await page.goto(`${gateway.url}/#/sessions/sess_123`);
  await page.getByText("Compare with the picked turn").click();
  await page.getByText("It fails.").waitFor();
  await page.locator(".pair", { hasText: "Subagent A" }).waitFor();
});

for (const [name, width, height] of [
  ["tablet", 768, 1024],
  ["phone", 390, 844],
]) {
  test(`every page fits a ${name}`, async (t) => {
    const page = await openPage(t, browser, gateway.url, { viewport: { width, height }, hasTouch: true });
    const fits = async (shot) => {
      await screenshot(page, `${name}-${shot}`);
      const overflow = await page.evaluate(() =>
        [document.documentElement, document.querySelector("main")].map((each) => each.scrollWidth - each.clientWidth),
      );
      assert.deepEqual(overflow, [0, 0], shot);
    };
    await listed(page, 2);
    assert.ok((await page.locator("a.session .main").first().boundingBox()).width > 300);
    await fits("list");

    await page.locator("a.session", { hasText: "sess_123" }).tap();
    await row(page, "demo_capability_probe").last().tap();
    await page.getByLabel("Call").waitFor();
    const panel = await details(page).boundingBox();
    assert.ok(panel.width === width && panel.y < height - 200);
    await fits("session");

    await page.goto(`${gateway.url}/#/sessions/build`);
    await page.getByText("Compare with the turn before").tap();
    await page.getByText("It fails.").waitFor();
    await fits("compare");
    for (const [link, text] of [
      ["Overview", "Download CSV"],
      ["Arrivals", "Arrived since"],
      ["Status", "Exporters"],
    ]) {
      await page.getByRole("link", { name: link }).tap();
      await page.getByText(text).waitFor();
      await fits(link.toLowerCase());
    }
  });
}

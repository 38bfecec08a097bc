import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fact, openPage, screenshot, startBrowser } from "./browser.js";
import { PRICES, busyTurn } from "./busy.js";
import { span, startGateway } from "./gateway.js";

test("from the overview to a loop in a failed session", async (t) => {
  const gateway = await startGateway(PRICES);
  const browser = await startBrowser();
  await gateway.send(Array.from({ length: 120 }, (_, n) => busyTurn(n + 1)).flat());
  await gateway.stored("s120");
  const page = await openPage(t, browser, `${gateway.url}/#/overview`);
  t.after(() => Promise.all([browser.close(), gateway.stop()]));

  const figure = (name) => page.getByRole("figure", { name });
  await figure("Turns").getByText("120", { exact: true }).waitFor();
  await figure("Failure rate").getByText("20%").waitFor();
  await figure("Tokens").getByText("180,000").waitFor();
  await figure("Cost").getByText("0.24", { exact: true }).waitFor();
  await screenshot(page, "overview");

  await page.getByRole("button", { name: "MCP server" }).click();
  await page.getByRole("link", { name: "shop" }).click();
  await figure("Calls").getByText("144").waitFor();
  await page.getByRole("button", { name: "Agent" }).click();
  await page.getByRole("link", { name: "billing" }).click();
  await figure("Turns").getByText("40", { exact: true }).waitFor();
  await figure("Failure rate").getByRole("link").last().click();
  await page.locator("a.session", { hasText: "s120" }).waitFor();
  assert.equal(await page.locator("a.session").count(), 1);

  await page.locator("a.session").click();
  await fact(page, "Cost", "0.002");
  await page.getByText("1 loop").waitFor();
  await page.locator(".lane .critical").first().waitFor();
  await screenshot(page, "loop");
});

test("what each customer cost, on chosen local days, with no row hidden", async (t) => {
  const gateway = await startGateway();
  const browser = await startBrowser();
  const turn = (trace) => [
    span("agent", "support", { trace, from: trace * 600_000, session: `s${trace}`, more: { user_id: `u${trace}` } }),
    span("generation", "gpt-4o", {
      ...{ trace, id: 2, parent: 1, from: trace * 600_000 },
      more: { "gen_ai.usage.input_tokens": trace === 7 ? "4000000" : "1000", "gen_ai.usage.output_tokens": "0" },
    }),
  ];
  await gateway.send(Array.from({ length: 120 }, (_, n) => turn(n + 1)).flat());
  await gateway.stored("s120");
  const page = await openPage(t, browser, `${gateway.url}/#/overview?from=2026-03-02&to=2026-03-09`, {
    timezoneId: "Asia/Kolkata",
  });
  t.after(() => Promise.all([browser.close(), gateway.stop()]));

  // The known keys arrive while the reader types, and must not clear the field.
  let answer;
  const typed = new Promise((resolve) => (answer = resolve));
  await page.route(/v1\/dashboard\/filters/, (request) => typed.then(() => request.continue()));
  await page.reload();
  await page.getByLabel("Metadata key").fill("user.id");
  answer();
  await page.locator("#metadata-keys option").first().waitFor({ state: "attached" });
  await page.getByLabel("Metadata key").blur();
  await page.getByText("1 to 50 of 120").waitFor();
  await page.getByText("Cost is from list prices in USD.").waitFor();
  const first = page.getByRole("row").nth(1);
  assert.match(await first.innerText(), /^u7\s.*\s10\.00\s/);
  await screenshot(page, "customers");
  await page.getByRole("link", { name: "Next →" }).click();
  await page.getByText("51 to 100 of 120").waitFor();
  await page.getByRole("link", { name: "user.id" }).click();
  await first.getByText("u1", { exact: true }).waitFor();

  // The turns begin at 14:40 there, ten minutes apart, so the 57th is the first of the next day.
  await page.getByLabel("To", { exact: true }).fill("2026-03-02");
  await page.getByText("1 to 50 of 56").waitFor();
  await page.getByRole("figure", { name: "Turns" }).getByText("56", { exact: true }).waitFor();
  const saved = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download CSV" }).click();
  assert.equal(
    readFileSync(await (await saved).path(), "utf8")
      .trim()
      .split("\n").length,
    57,
  );
  await first.getByRole("link", { name: "Sessions →" }).click();
  await page.locator("a.session", { hasText: "s1" }).waitFor();
  assert.equal(await page.locator("a.session").count(), 1);

  await page.getByRole("link", { name: "Overview" }).click();
  await page.getByRole("button", { name: "yesterday" }).click();
  await page.getByText("Nothing in this range.").waitFor();
});

test("a score that a reader adds shows on its step and turn, and filters the list", async (t) => {
  const gateway = await startGateway(PRICES);
  const browser = await startBrowser();
  await gateway.send([1, 2].flatMap(busyTurn));
  await gateway.stored("s2");
  const page = await openPage(t, browser, `${gateway.url}/#/sessions/s1`);
  t.after(() => Promise.all([browser.close(), gateway.stop()]));

  const scores = page.getByRole("region", { name: "Scores" });
  await page.getByRole("treeitem").filter({ hasText: "small" }).click();
  await page.getByText("Cost is from your prices.").waitFor();
  await scores.getByText("Add a score").click();
  await scores.getByLabel("Name").fill("thumbs");
  await scores.getByLabel("Number or label").fill("0");
  await scores.getByLabel("Comment").fill("<b>wrong</b> city");
  await scores.getByRole("button", { name: "Add" }).click();
  await scores.getByText("<b>wrong</b> city").waitFor();
  await screenshot(page, "score");
  await page.getByRole("treeitem").first().click();
  await scores.getByRole("link", { name: "small" }).waitFor();

  await page.getByRole("link", { name: "Sessions" }).click();
  await page.getByLabel("Score").fill("thumbs < 1");
  await page.locator("a.session", { hasText: "s2" }).waitFor({ state: "detached" });
  await page.locator("a.session", { hasText: "thumbs 0" }).waitFor();
});

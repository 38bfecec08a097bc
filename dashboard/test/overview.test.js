import assert from "node:assert/strict";
import { test } from "node:test";
import { fact, openPage, screenshot, startBrowser } from "./browser.js";
import { PRICES, busyTurn } from "./busy.js";
import { startGateway } from "./gateway.js";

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

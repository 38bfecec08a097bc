import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { chromium } from "playwright-core";

/** Starts the browser named by CHROMIUM, or else the one on the PATH. */
export const startBrowser = () =>
  chromium.launch({
    executablePath:
      process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
  });

/** A laptop-sized page. The test fails if it throws, breaks its policy, or asks for anything elsewhere. */
export async function openPage(test, browser, url, options) {
  const context = await browser.newContext({
    viewport: { width: 1366, height: 768 },
    timezoneId: "UTC",
    locale: "en-US",
    ...options,
  });
  const page = await context.newPage();
  const faults = [];
  page.setDefaultTimeout(15_000);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => /Content Security|Trusted/i.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin !== new URL(url).origin && faults.push(request.url()));
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

export const screenshot = (page, name) =>
  page.screenshot({ path: join(import.meta.dirname, `../screenshots/${name}.png`) });

/** Waits for a term in a list of facts to have this value. */
export const fact = (within, term, value) =>
  within.locator(`div:has(> dt:text-is("${term}")) > dd`).filter({ hasText: value }).first().waitFor();

export const row = (page, hasText) => page.getByRole("treeitem").filter({ hasText });
export const details = (page) => page.getByLabel("Details");

/** Waits for the list to have this many sessions. */
export const listed = (page, count) =>
  page.waitForFunction((n) => document.querySelectorAll(".sessions:not([aria-busy=true]) a").length === n, count);

/** Waits for the selected row to have this text, and to lie within the tree's view. */
export const selectedInView = (page, text) =>
  page.waitForFunction((wanted) => {
    const selected = document.querySelector("#selected-row");
    const [own, view] = [selected, document.querySelector(".waterfall")].map((each) => each?.getBoundingClientRect());
    return selected?.textContent.includes(wanted) && own.top >= view.top + 27 && own.bottom <= view.bottom + 1;
  }, text);

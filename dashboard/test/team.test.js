// A gateway that several people share: projects, keys, ports, proxies and outages.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { after, before, test } from "node:test";
import { listed, openPage, row, screenshot, startBrowser } from "./browser.js";
import { span, startGateway } from "./gateway.js";

let gateway, browser;

before(async () => {
  const keys = `auth:
  keys:
    - {key: to-shop, project: shop, scopes: [ingest]}
    - {key: to-lab, project: lab, scopes: [ingest]}
    - {key: ann, project: [shop, lab], scopes: [api.agents.read]}
    - {key: bo, project: [lab, shop], scopes: [api.agents.read]}
    - {key: cy, project: lab, scopes: [api.agents.read]}
    - {key: root, scopes: [admin]}`;
  [gateway, browser] = await Promise.all([startGateway(keys), startBrowser()]);
  for (const project of ["shop", "lab"])
    await gateway.send([span("agent", `${project}-bot`, { session: "s" })], { key: `to-${project}` });
});
after(() => Promise.all([browser.close(), gateway.stop()]));

async function signIn(page, key) {
  await page.getByLabel("Key", { exact: true }).fill(key);
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
}

test("a link leads a colleague to the same project, or says why not", async (t) => {
  const ann = await openPage(t, browser, gateway.url);
  await signIn(ann, "ann");
  await ann.locator("a.session").click();
  await row(ann, "shop-bot").click();

  const bo = await openPage(t, browser, ann.url());
  await signIn(bo, "bo");
  await row(bo, "shop-bot").waitFor();

  const cy = await openPage(t, browser, ann.url());
  await signIn(cy, "cy");
  await cy.getByText("This link is for the project shop").waitFor();
  await cy.getByText("Go to the project lab").click();
  await cy.locator("a.session", { hasText: "lab-bot" }).waitFor();
});

test("Status has its own key, and switching project keeps the page", async (t) => {
  const page = await openPage(t, browser, `${gateway.url}/#/overview?range=7d`);
  await signIn(page, "ann");
  await page.getByRole("link", { name: "shop-bot" }).waitFor();
  await page.getByLabel("Project").selectOption("lab");
  await page.getByRole("link", { name: "lab-bot" }).waitFor();
  await page.getByRole("button", { name: "7d", pressed: true }).waitFor();

  await page.getByRole("link", { name: "Status" }).click();
  await signIn(page, "root");
  await page.getByText("Exporters").waitFor();
  await page.getByRole("button", { name: "Sign out" }).waitFor();
  await page.getByRole("link", { name: "Sessions" }).click();
  await page.locator("a.session", { hasText: "lab-bot" }).waitFor();
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("Key", { exact: true }).waitFor();
  assert.equal(await page.evaluate(() => localStorage.length), 0);
});

for (const prefix of ["/gate", "/gate/"]) {
  test(`it works behind Basic auth, where a proxy replaces ${prefix} with a slash`, async (t) => {
    const proxy = createServer((from, to) => {
      if (!from.url.startsWith("/gate")) return to.writeHead(404).end();
      if (from.headers.authorization !== `Basic ${btoa("team:secret")}`)
        return to.writeHead(401, { "www-authenticate": 'Basic realm="team"' }).end();
      const path = "/" + from.url.slice(prefix.length);
      from.pipe(
        request(gateway.url, { path, method: from.method, headers: from.headers }, (reply) =>
          reply.pipe(to.writeHead(reply.statusCode, reply.headers)),
        ),
      );
    }).listen(0, "127.0.0.1");
    await once(proxy, "listening");
    const url = `http://127.0.0.1:${proxy.address().port}/gate#/sessions/s`;
    const page = await openPage(t, browser, url, { httpCredentials: { username: "team", password: "secret" } });
    t.after(() => proxy.close());

    await signIn(page, "ann");
    await row(page, "shop-bot").waitFor();
  });
}

test("the empty page names the port that takes traces, and notices a gateway that has gone", async (t) => {
  const apart = await startGateway("api: {endpoint: '127.0.0.1:0'}");
  t.after(apart.stop);
  const page = await openPage(t, browser, apart.apiUrl);
  await page.getByText(`OTEL_EXPORTER_OTLP_ENDPOINT=${apart.url}`).waitFor();
  const arrivals = await openPage(t, browser, `${apart.apiUrl}/#/arrivals`);
  await arrivals.getByText("No spans yet.").waitFor();

  process.kill(apart.pid, "SIGSTOP");
  await page
    .getByText("The gateway does not answer")
    .waitFor()
    .finally(() => process.kill(apart.pid, "SIGCONT"));
  await page.getByText("The gateway does not answer").waitFor({ state: "detached" });
  await apart.stop();
  for (const each of [page, arrivals]) await each.getByText("The gateway does not answer").waitFor();
  await screenshot(page, "gone");
});

test("the overview says what it shows, and leads to the sessions that it counts", async (t) => {
  const own = await startGateway();
  t.after(own.stop);
  await own.send([
    span("agent", "lead", { session: "delegates" }),
    span("agent", "scout", { id: 2, parent: 1 }),
    span("tool", "search", { id: 3, parent: 2, error: "timeout" }),
    span("agent", "scout", { trace: 2, session: "alone" }),
    span("tool", "search", { trace: 2, id: 3, parent: 1 }),
    span("agent", "lead", { trace: 3, session: "no-tools" }),
  ]);
  await own.stored("no-tools");
  const page = await openPage(t, browser, `${own.url}/#/overview`);
  const leadsTo = async (link, sessions) => {
    await link.click();
    await listed(page, sessions.length);
    assert.deepEqual(
      await page.locator("a.session").evaluateAll((rows) => rows.map((each) => each.dataset.session).sort()),
      sessions,
    );
    await page.goBack();
  };
  await page.getByText("The last 24h has few or no turns").waitFor();
  await leadsTo(page.getByRole("row", { name: "scout" }).getByText("Sessions →"), ["alone"]);

  await page.getByRole("link", { name: "scout" }).waitFor();
  const { promise: released, release } = gate();
  await page.route("**/v1/**", (route) => released.then(() => route.continue()));
  await page.getByRole("button", { name: "Tool" }).click();
  await page.getByText("Loading…").waitFor();
  assert.equal(await page.locator("table, figure").count(), 0);
  release();
  await leadsTo(page.getByRole("figure", { name: "Calls" }).getByRole("link"), ["alone", "delegates"]);
  await leadsTo(page.getByRole("figure", { name: "Failure rate" }).getByRole("link"), ["delegates"]);
});

function gate() {
  let release;
  return { promise: new Promise((resolve) => (release = resolve)), release };
}

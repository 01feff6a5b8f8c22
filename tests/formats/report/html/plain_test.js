// How the page shows a fleet without Karmada, on a desk and on a phone.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { figure, fileOf, finish, launch, sample, texts, verdicts, withPage } from "./browser.js";
import { binding, cluster, OUTAGE } from "./fleets.js";

const whatIf = (...args) => ["whatif", "--fleet", sample("plain"), ...args];
const found = async (page) => (await texts(page, "#workloads [role=status]")).join();

describe("the page", () => {
  before(launch);
  after(finish);

  it("says which workload is wholly down, what limits it and what would help", () =>
    withPage(whatIf("--lose", "eu"), async (page) => {
      assert.deepEqual(await verdicts(page), ["bad: Without eu, 2 of 4 workloads do not fit"]);
      assert.match(await figure(page, "Do not fit"), /^2 1 wholly down/);
      assert.ok((await texts(page, ".partial")).includes("Down: no replica is left"));
      assert.ok((await texts(page, ".fix")).includes("Fix: add 1 node like us-1 to us"));
      const marked = await texts(page, "#fleet tr.total td:has(.limits)");
      assert.equal(marked.length, 1);
      assert.match(marked[0], /cores free/);
    }));

  it("shows lost nodes, lost data and blocked drains", () =>
    withPage(whatIf("--lose", "zone=eu-a"), async (page) => {
      assert.match((await verdicts(page))[0], /^warn: Without 2 nodes, everything is placed/);
      const effects = (await texts(page, "#aftermath li")).join("\n");
      assert.match(effects, /lost volumes: shop\/db/);
      assert.match(effects, /PodDisruptionBudget shop\/db would block a drain/);
      assert.match(effects, /eu loses eu-1, eu-4/);
    }));

  it("finds nodes and unaffected workloads, and keeps the search for the next scenario", () =>
    withPage(whatIf("--each", "zone"), async (page) => {
      const choose = (zone) => page.locator(`.scenarios label:has(b[title=${zone}])`).click();
      await choose("eu-a");
      await page.locator("#workloads input").fill("eu-4");
      assert.match(await found(page), /Lost nodes: eu-4 of eu/);
      await page.locator("#workloads input").fill("shop/db");
      assert.equal(await found(page), "1–1 of 1");
      await choose("us-a");
      assert.equal(await page.locator("#workloads input").inputValue(), "shop/db");
      assert.equal(await found(page), "Not affected: shop/db");
    }));

  it("opens a list that it has cut short", () => {
    const names = ["a", "b", "c", "d", "e"];
    const fleet = fileOf([...names.map((name) => cluster(name, "eu", 1)), cluster("z", "us", 1)]);
    return withPage(["whatif", "--fleet", fleet, "--lose", "region=eu"], async (page) => {
      await page.locator(".figures button:text-is('and 3 more')").click();
      assert.equal(await figure(page, "Clusters lost"), "5 of 6: a, b, c, d, e");
    });
  });

  it("says so of a cluster of which no room is known", () => {
    const fleet = fileOf([{ ...cluster("a", "eu", 0), status: {} }, binding("web", { a: 1 })]);
    return withPage(["whatif", "--fleet", fleet], async (page) => {
      const cells = await texts(page, "#fleet tr.cluster td");
      assert.deepEqual(cells, ["No nodes and no summary are known"]);
    });
  });

  it("shows prices", () => {
    const args = ["place", "--fleet", sample("burst/fleet"), "-f", sample("burst/requests.yaml")];
    return withPage(args, async (page) => {
      assert.equal(await figure(page, "Nodes to add"), "4 at 3.50 an hour");
    });
  });

  it("clips no number at 400 px", () => {
    const args = ["whatif", "--fleet", fileOf(OUTAGE), "--lose", "region=eu"];
    const check = async (page) => {
      const outside = await page.locator("td, dd b").evaluateAll((all) => {
        const edge = document.documentElement.clientWidth;
        const isCut = (e) =>
          e.getBoundingClientRect().right > edge || e.scrollWidth > e.clientWidth + 1;
        return all.filter((e) => e.clientWidth > 0 && isCut(e)).map((e) => e.textContent);
      });
      assert.deepEqual(outside, []);
    };
    return withPage(args, check, { viewport: { width: 400, height: 800 } });
  });
});

// The page's verdicts and figures must be true of the whole result, and of the chosen scenario.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import {
  ends,
  figure,
  fileOf,
  finish,
  launch,
  sample,
  texts,
  verdicts,
  withPage,
} from "./browser.js";
import { binding, cluster, evenlyOver, GPU, OUTAGE, onlyIn, scaled } from "./fleets.js";

const outage = ["whatif", "--fleet", sample("outage/fleet")];
const urgent = ["place", "--fleet", sample("fleet"), "-f", sample("requests/urgent.yaml")];
const whatIf = (objects, ...args) => ["whatif", "--fleet", fileOf(objects), ...args];
const chosen = (page) => texts(page, ".choice:has(:checked) b, .levels .choice:has(:checked)");

describe("the page's verdicts", () => {
  before(launch);
  after(finish);

  it("keep a failure of the starting point in every scenario of --each", () =>
    withPage([...outage, "--lose", "us-east", "--each", "cluster"], async (page) => {
      assert.deepEqual(await texts(page, ".scenarios .good"), []);
      await page.getByLabel("ap-east").check();
      const [overall, scenario] = await verdicts(page);
      assert.match(overall, /^bad: 1 workload does not fit to begin with, and \d of 5 further/);
      assert.equal(
        scenario,
        "bad: Without us-east and then ap-east, 1 workload still does not fit",
      );
      assert.deepEqual(await texts(page, "#failures .workload .disclosure"), [
        "ml/ranker-deployment since the starting point",
      ]);
      assert.match(await figure(page, "Do not fit"), /^1 2 replicas short/);
    }));

  it("count a workload once if it fails at the starting point and again", () => {
    const objects = [
      ...["a", "b"].map((name) => cluster(name, "eu", 0, 2, 2)),
      cluster("c", "us", 0),
      binding("train", { a: 2, b: 2 }, { [GPU]: "1" }),
    ];
    return withPage(whatIf(objects, "--lose", "a", "--each", "cluster"), async (page) => {
      assert.deepEqual(await texts(page, "h1"), [
        "1 workload does not fit to begin with, and 1 of 2 further losses makes it worse",
      ]);
      assert.deepEqual(await texts(page, ".scenarios label"), [
        "Starting point ✕ 1 fails, 2 short",
        "b ✕ 1 fails, 4 short",
        "c ✕ 1 fails, 2 short",
      ]);
    });
  });

  it("keep a change that failed, although its old binding survives a loss", () => {
    const web = binding("web", { a: 2 });
    const change = binding("web", { a: 2 }, { cpu: "500" });
    const objects = [cluster("a", "eu", 10), cluster("b", "us", 10), web];
    return withPage(whatIf(objects, "-f", fileOf([change]), "--each", "cluster"), async (page) => {
      await page
        .locator(".scenarios label", { has: page.getByTitle("a", { exact: true }) })
        .click();
      assert.equal((await verdicts(page))[1], "bad: Without a, 1 workload still does not fit");
    });
  });

  it("count the moves on which Karmada agrees", () =>
    withPage([...outage, "--lose", "eu-north", "--compare-profile", "karmada"], async (page) => {
      assert.equal(await figure(page, "Replicas moved"), "8");
      assert.deepEqual(await ends(page, "sources"), { "eu-north": 8 });
      assert.equal(await page.locator("#workloads .disclosure").count(), 2);
      assert.doesNotMatch(await page.innerText("main"), /not listed/i);
    }));

  it("count them in each scenario of --each too", () =>
    withPage([...outage, "--each", "cluster", "--compare-profile", "karmada"], async (page) => {
      await page.getByLabel("eu-north").check();
      assert.equal(await figure(page, "Replicas moved"), "8");
    }));

  it("are not green if a pod is evicted, and name the victim", () =>
    withPage([...urgent, "--preempt"], async (page) => {
      assert.deepEqual(await verdicts(page), ["warn: Everything is placed, with 1 pod to evict"]);
      assert.equal(await figure(page, "Pods to evict"), "1 of lower priority");
      const victim = await texts(page, "#evictions td");
      assert.deepEqual(victim, ["ml/ranker", "us-east", "us-gpu", "ml/urgent"]);
      await page.getByRole("searchbox").fill("ranker");
      await page.locator("#workloads .disclosure").click();
      assert.match(await page.innerText(".binding"), /preempt ml\/ranker on us-gpu/);
    }));

  it("are not green if the karmada profile overfills a cluster", () => {
    const web = binding("web", { a: 8 }, { cpu: "1" }, evenlyOver("a", "b"));
    const objects = [cluster("a", "eu", 10), cluster("b", "us", 95), web];
    return withPage(whatIf(objects, "--each", "cluster", "--profile", "karmada"), async (page) => {
      assert.deepEqual(await verdicts(page), [
        "warn: No workload fails in each of 2 losses, but 1 has caveats",
        "warn: Without a, everything is placed, with 1 cluster overfilled",
      ]);
      assert.deepEqual(await texts(page, ".scenarios label"), ["a ! has caveats", "b ✓ fits"]);
      assert.equal(await figure(page, "Clusters overfilled"), "1 beyond allocatable");
    });
  });

  it("do not promise that independent requests fit together", () => {
    const requests = ["one", "two"].map((name) => scaled(binding(name, {}), 60));
    const args = ["place", "--fleet", fileOf([cluster("a", "eu", 0)]), "-f", fileOf(requests)];
    return withPage([...args, "--independent"], async (page) => {
      assert.deepEqual(await verdicts(page), ["good: Each workload fits by itself"]);
    });
  });

  it("put the scenario that leaves the most replicas short first", () => {
    const objects = [
      ...["a", "b", "c", "d"].map((name) => cluster(name, "eu", 50)),
      binding("small", { a: 1 }, undefined, onlyIn("a")),
      binding("tiny", { a: 1 }, undefined, onlyIn("a")),
      binding("medium", { b: 2 }, undefined, onlyIn("b")),
      binding("large", { c: 40 }, undefined, onlyIn("c")),
    ];
    return withPage(whatIf(objects, "--each", "cluster"), async (page) => {
      assert.deepEqual(await texts(page, ".scenarios label"), [
        "c ✕ 1 fails, 40 short",
        "a ✕ 2 fail, 2 short",
        "b ✕ 1 fails, 2 short",
        "d ✓ fits",
      ]);
      assert.deepEqual(await texts(page, "h2.verdict"), [
        "Without c, 1 of 1 workload does not fit",
      ]);
    });
  });

  it("agree with the chosen scenario after the browser's Back", () =>
    withPage(whatIf(OUTAGE, "--each", "cluster"), async (page) => {
      await page.getByLabel("eu-2").check();
      await page.goto("about:blank");
      await page.goBack();
      assert.deepEqual(await texts(page, "h2.verdict"), ["Without eu-2, everything fits"]);
      assert.deepEqual(await chosen(page), ["eu-2", "By cluster"]);
      assert.equal(await figure(page, "Replicas moved"), "4");
    }));

  it("agree with the grouping and the search after the browser's Back", () =>
    withPage(whatIf(OUTAGE, "--lose", "region=eu"), async (page) => {
      await page.getByLabel("By region", { exact: true }).check();
      await page.getByRole("searchbox").fill("train");
      await page.goto("about:blank");
      await page.goBack();
      assert.deepEqual(await ends(page, "sources"), { "eu-1": 42, "eu-2": 4 });
      assert.deepEqual(await chosen(page), ["By cluster"]);
      assert.deepEqual(await texts(page, "#workloads [role=status]"), ["1–25 of 32"]);
      assert.equal(await page.getByRole("searchbox").inputValue(), "");
    }));
});

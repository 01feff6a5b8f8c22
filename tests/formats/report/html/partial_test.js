// How the page shows partial placements, unchecked rules and suspended bindings.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import {
  decisionsOf,
  ends,
  figure,
  fileOf,
  finish,
  launch,
  texts,
  verdicts,
  withPage,
} from "./browser.js";
import { binding, cluster, scaled } from "./fleets.js";

const place = (fleet, ...requests) => ["place", "--fleet", fileOf(fleet), "-f", fileOf(requests)];
const cells = (page) => texts(page, "#workloads tbody td");
const twoClusters = [cluster("a", "eu", 10), cluster("b", "us", 96)];

describe("the page", () => {
  before(launch);
  after(finish);

  it("shows what a workload gets after a loss, and what is still short", () => {
    const fleet = fileOf([...twoClusters, binding("web", { a: 6 })]);
    return withPage(["whatif", "--fleet", fleet, "--lose", "a"], async (page) => {
      assert.deepEqual(await verdicts(page), ["bad: Without a, 1 of 1 workload does not fit"]);
      assert.equal(await figure(page, "Replicas moved"), "4");
      assert.equal(await figure(page, "Do not fit"), "1 2 replicas short, 1 placed in part");
      assert.deepEqual(await texts(page, ".partial"), ["Gets b ×4; still 2 replicas short"]);
      assert.deepEqual(await ends(page, "sources"), { a: 6 });
      assert.deepEqual(await ends(page, "targets"), { b: 4, "Not replaced": 2 });
      assert.deepEqual((await cells(page)).slice(1, 6), ["Fits in part", "6", "4", "4", "2"]);
      assert.match((await texts(page, "#fleet .total td"))[0], /→ 100% limit 0 cores free$/);
    });
  });

  it("lets a partial placement of `place` take its room", () => {
    const requests = [scaled(binding("web", { b: 1 }), 7), scaled(binding("worker", {}), 1)];
    return withPage(place([cluster("b", "us", 96)], ...requests), async (page) => {
      assert.deepEqual(await texts(page, "h1"), ["2 of 2 workloads do not fit"]);
      assert.deepEqual(await texts(page, ".partial"), ["Gets b ×5; still 2 replicas short"]);
      assert.equal(await figure(page, "Replicas added"), "4 none moved");
    });
  });

  it("names the cluster that a failure leaves", () => {
    const web = binding("web", { a: 2 }, undefined, { clusterAffinity: { exclude: ["a", "b"] } });
    return withPage(place(twoClusters, web), async (page) => {
      assert.match((await texts(page, ".partial"))[0], /^Down: no replica is left; leaves a$/);
      assert.deepEqual((await cells(page)).slice(1, 4), ["Down", "2", "–"]);
      assert.deepEqual(await ends(page, "sources"), { a: 2 });
    });
  });

  it("keeps the clusters of a workload that is scaled to zero", () =>
    withPage(place(twoClusters, scaled(binding("web", { a: 2, b: 1 }), 0)), async (page) => {
      await page.locator("#workloads .disclosure").click();
      assert.deepEqual(await texts(page, ".binding tbody tr"), ["a 2 0", "b 1 0"]);
    }));

  it("does not say that a suspended binding does not fit", () => {
    const [later, web] = ["later", "web"].map((name) => scaled(binding(name, {}), 1));
    later.spec.suspension = { scheduling: true };
    return withPage(place(twoClusters, later, web), async (page) => {
      assert.deepEqual(await verdicts(page), [
        "warn: 1 workload is suspended and the rest are placed",
      ]);
      assert.equal(await figure(page, "Do not fit"), "0");
      assert.deepEqual(await texts(page, "#workloads .tag"), ["Suspended", "Placed"]);
    });
  });

  it("is not green while a rule is unchecked, and says which", () => {
    // The grade promises nodes with 2 free cores, and the summary has room for 3.
    const graded = cluster("a", "eu", 10);
    graded.spec.resourceModels = [0, 2].map((min, grade) => ({
      grade,
      ranges: [{ name: "cpu", min: `${min}` }],
    }));
    graded.status.resourceSummary.allocatableModelings = [
      { grade: 0, count: 0 },
      { grade: 1, count: 3 },
    ];
    const args = place([graded], scaled(binding("web", {}, { cpu: "3" }), 1));
    const [{ what, message }] = decisionsOf(args)[0].unchecked;
    return withPage(args, async (page) => {
      assert.deepEqual(await verdicts(page), ["warn: Everything is placed, with 1 check not made"]);
      assert.deepEqual(await texts(page, "#notices li"), [
        `Unchecked ${what} in a: ${message} shop/web`,
      ]);
    });
  });
});

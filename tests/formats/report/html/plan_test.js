// How the page shows a plan of `rightsize`.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { figure, finish, launch, sample, texts, verdicts, withPage } from "./browser.js";

const SPRAWL = ["rightsize", "--fleet", sample("sprawl/fleet")];
const PRICED = [...SPRAWL, "--config", sample("sprawl/prices.yaml")];

describe("the page of a plan", () => {
  before(launch);
  after(finish);

  it("shows cost and use before and after, and each step", () =>
    withPage(PRICED, async (page) => {
      assert.match((await verdicts(page))[0], /^good: The plan moves 9 pods and removes 6 nodes/);
      assert.match(await figure(page, "Cost an hour"), /0\.95.*from .*3\.28, 71% less/);
      assert.match((await texts(page, "#cost tbody tr"))[0], /eu.*1\.83 → .*0\.57/);
      assert.match((await texts(page, "#fleet")).join(), /30% → 87%/);
      assert.equal((await texts(page, "#moves tbody tr")).length, 9);
      assert.equal((await texts(page, "#remove tbody tr")).length, 6);
      assert.match((await texts(page, "#pinned tbody tr"))[0], /eu-5.*shop\/debug.*no owner/);
    }));

  it("counts nodes if there are no prices", () =>
    withPage(SPRAWL, async (page) => {
      assert.match(await figure(page, "Lower bound"), /^3 nodes/);
      assert.match((await texts(page, "main")).join(), /minimises the number of nodes/);
    }));

  it("says what no plan can save", () =>
    withPage(["rightsize", "--fleet", sample("plain"), "--survive", "cluster"], async (page) => {
      assert.match((await verdicts(page))[0], /^bad: No plan survives/);
      assert.ok((await texts(page, "#failures tbody tr")).length > 0);
    }));
});

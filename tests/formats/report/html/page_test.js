import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import {
  decisionsOf,
  ends,
  fileOf,
  finish,
  launch,
  run,
  sample,
  texts,
  withPage,
} from "./browser.js";
import { binding, cluster, evenlyOver, GPU, OUTAGE } from "./fleets.js";

const ROWS = "#workloads tbody tr";
const NAMES = "#workloads .disclosure";
const fleet = ["--fleet", fileOf(OUTAGE)];
const outage = ["whatif", ...fleet, "--lose", "region=eu"];

const total = (numbers) => numbers.reduce((sum, each) => sum + each, 0);
const elements = (page) => page.locator("*").count();
const focused = (page) => texts(page, ":focus");

describe("the page", () => {
  before(launch);
  after(finish);

  it("tells what an outage breaks, and how full it leaves the fleet", () =>
    withPage(outage, async (page) => {
      assert.deepEqual(await texts(page, "h1"), [
        "Without region eu, 1 of 32 workloads does not fit",
      ]);
      assert.deepEqual(await texts(page, ".figures b"), ["2", "32", "44", "1"]);
      const { message } = decisionsOf(outage).find((each) => each.status !== "Scheduled");
      assert.deepEqual(await texts(page, "#failures td"), [
        "shop/train",
        "2",
        GPU,
        `${message} Gets us-1 ×4; still 2 replicas short Fix: run 4 replicas in place of 6`,
      ]);

      assert.deepEqual(await texts(page, "#fleet .region th"), [
        "eu Lost 2 clusters",
        "us 1 cluster",
        "No region 1 cluster",
      ]);
      assert.deepEqual(await texts(page, "#fleet .total td"), [
        "28% → 35% 130 cores free",
        "28% → 15% 170 GiB free",
        `54% → 100% limit ${GPU}`,
      ]);
      assert.deepEqual(await texts(page, "#fleet .cluster.lost th"), ["eu-1 Lost", "eu-2 Lost"]);
    }));

  it("gives a warning once, with the workloads that drew it", () => {
    const picky = ["a", "b"].map((name) => binding(name, { old: 2 }));
    for (const { spec } of picky) spec.replicaRequirements.nodeClaim = { nodeSelector: { x: "y" } };
    const objects = [cluster("old", "eu", 10), cluster("new", "us", 10), ...picky];
    const loss = ["whatif", "--fleet", fileOf(objects), "--lose", "region=eu"];
    return withPage(loss, async (page) => {
      assert.deepEqual(await texts(page, "#notices li:has(.warn)"), [
        "Unchecked nodes in new: the pod's nodeSelector needs nodes to be checked against; add the " +
          'output of "kubectl get nodes,pods -A -o json" from this cluster to the fleet shop/a, shop/b',
      ]);
    });
  });

  it("draws the moves that -o json lists", () =>
    withPage(outage, async (page) => {
      const moves = decisionsOf(outage).flatMap((each) => each.moves ?? []);
      const to = (name) => total(moves.filter((move) => move.to === name).map((m) => m.replicas));
      assert.deepEqual(await ends(page, "sources"), { "eu-1": 42, "eu-2": 4 });
      assert.deepEqual(await ends(page, "targets"), {
        "us-1": to("us-1"),
        lab: to("lab"),
        "Not replaced": 2,
      });
      await page.getByLabel("By region", { exact: true }).check();
      assert.deepEqual(await ends(page, "sources"), { eu: 46 });
      assert.equal(await page.locator(".flow path").count(), 3);
    }));

  it("searches, sorts, turns pages and opens a binding by keyboard alone", () =>
    withPage(outage, async (page) => {
      const { keyboard } = page;
      for (let i = 0; i < 30 && (await page.locator("[type=search]:focus").count()) === 0; i++) {
        await keyboard.press("Tab");
      }
      await keyboard.type("NOT fit gpu");
      assert.deepEqual(await texts(page, NAMES), ["shop/train"]);
      await keyboard.type("?");
      assert.deepEqual(await texts(page, "#workloads [role=status]"), ["Nothing matches"]);
      await keyboard.press("ControlOrMeta+a");
      await keyboard.press("Backspace");

      await keyboard.press("Tab");
      assert.equal(
        await page.locator(":focus").evaluate((e) => getComputedStyle(e).outlineStyle),
        "solid",
      );
      await keyboard.press("Enter");
      assert.deepEqual(await texts(page, "#workloads [aria-sort=ascending]"), ["Workload"]);
      assert.equal((await texts(page, NAMES))[9], "shop/svc-10");
      for (let i = 0; i < 2; i++) await keyboard.press("Tab");
      await keyboard.press("Space");
      assert.deepEqual(await texts(page, "#workloads [aria-sort]"), ["Before"]);
      assert.equal(await page.getAttribute("#workloads [aria-sort]", "aria-sort"), "descending");

      for (let i = 0; i < 4; i++) await keyboard.press("Tab");
      assert.deepEqual(await focused(page), ["shop/web"]);
      await keyboard.press("Enter");
      const { clusters } = decisionsOf(outage).find((each) => each.request.name === "web");
      const share = (name) => clusters.find((each) => each.name === name).replicas;
      assert.deepEqual(await texts(page, ".binding tbody tr"), [
        "eu-1 Lost 6 –",
        "eu-2 Lost 4 –",
        `lab – ${share("lab")}`,
        `us-1 2 ${share("us-1")}`,
      ]);
      await keyboard.press("Enter");

      for (let i = 0; i < 40 && (await focused(page)).join() !== "Next"; i++) {
        await keyboard.press("Tab");
      }
      await keyboard.press("Enter");
      assert.deepEqual(await texts(page, "#workloads [role=status]"), ["26–32 of 32"]);
      assert.equal(await page.locator(ROWS).count(), 7);
      assert.deepEqual(await focused(page), ["Next"]);
    }));

  it("lists the scenarios of --each, worst first, and shows the chosen one", () =>
    withPage(["whatif", ...fleet, "--each", "cluster"], async (page) => {
      assert.deepEqual(await texts(page, "h1"), ["1 of 4 losses leaves workloads that do not fit"]);
      assert.deepEqual(await texts(page, ".scenarios label"), [
        "eu-1 ✕ 1 fails, 2 short",
        "eu-2 ✓ fits",
        "lab ✓ fits",
        "us-1 ✓ fits",
      ]);
      await page.keyboard.press("Tab");
      await page.keyboard.press("ArrowDown");
      assert.deepEqual(await texts(page, "h2.verdict"), ["Without eu-2, everything fits"]);
      assert.deepEqual(await texts(page, NAMES), ["shop/web"]);
      assert.equal(await page.locator("#failures").count(), 0);
    }));

  it("lays a scenario of --each over what --lose left", () =>
    withPage(["whatif", ...fleet, "--lose", "eu-2", "--each", "cluster"], async (page) => {
      await page.getByLabel("Starting point").check();
      assert.deepEqual(await texts(page, "#fleet .cluster.lost th"), ["eu-2 Lost"]);
      await page.getByLabel("eu-1").check();
      assert.deepEqual(await texts(page, "#fleet .cluster.lost th"), ["eu-1 Lost", "eu-2 Lost"]);
      assert.equal((await texts(page, "#fleet .total td"))[0], "28% → 35% 130 cores free");
    }));

  it("sets Karmada's answer beside ours", () => {
    const train = binding(
      "train",
      { "eu-1": 4 },
      { [GPU]: "1" },
      evenlyOver("eu-1", "us-1", "lab"),
    );
    const args = ["whatif", "--fleet", fileOf([...OUTAGE.slice(0, 4), train]), "--lose", "eu-1"];
    return withPage([...args, "--compare-profile", "karmada"], async (page) => {
      const [, ours, theirs, why] = await texts(page, "#comparison td");
      assert.deepEqual([ours, theirs], ["us-1 ×4", "lab ×2, us-1 ×2"]);
      assert.match(why, /lab/);
    });
  });

  it("shows what `place` adds, down to its new nodes", () => {
    const args = ["place", "--fleet", sample("burst/fleet"), "-f", sample("burst/requests.yaml")];
    const placed = decisionsOf(args).flatMap((each) => each.clusters);
    return withPage(args, async (page) => {
      assert.deepEqual(await texts(page, "h1"), [
        "Everything fits, with 4 nodes to add at 3.50 an hour",
      ]);
      assert.deepEqual(await ends(page, "sources"), {
        "New replicas": total(placed.map((each) => each.replicas)),
      });
      assert.match(await page.innerText(".figures"), /Nodes to add\s+4/);
      for (const row of await page.locator(NAMES).all()) await row.click();
      assert.match(await page.innerText("#workloads"), /add 3 nodes to standard/);
    });
  });

  it("shows hostile names as text", () => {
    const markup = `</script><!--<img src=x onerror="alert(1)">&amp;'@data@`;
    const objects = [
      cluster(`a${markup}`, `r${markup}`, 10),
      cluster("b\u202e\n\u001b", "__proto__", 10),
      binding(`w${markup}`, { [`a${markup}`]: 2 }),
      binding("big", { [`a${markup}`]: 2 }, { [`example.com/${markup}`]: "1" }),
    ];
    return withPage(
      ["whatif", "--fleet", fileOf(objects), "--lose", `cluster=a${markup}`],
      async (page) => {
        for (const row of await page.locator(".disclosure").all()) await row.click();
        assert.equal(await page.locator("img").count(), 0);
        assert.equal(await page.locator("script").count(), 2);
        assert.deepEqual(await texts(page, "h1"), [
          `Without a${markup}, 1 of 2 workloads does not fit`,
        ]);
        assert.ok((await texts(page, NAMES)).includes(`shop/w${markup}`));
        assert.deepEqual(await ends(page, "targets"), {
          "b\\u{202e}\\u{a}\\u{1b}": 2,
          "Not replaced": 2,
        });
      },
    );
  });

  it("lets no other script or markup in", () =>
    withPage(outage, async (page, faults) => {
      await assert.rejects(page.addScriptTag({ content: "document.title = 'ran'" }));
      await assert.rejects(page.evaluate("document.body.innerHTML = '<b>'"), /TrustedHTML/);
      assert.notEqual(await page.title(), "ran");
      faults.length = 0;
    }));

  for (const [colorScheme, paper] of [
    ["light", "rgb(255, 255, 255)"],
    ["dark", "rgb(18, 22, 28)"],
  ]) {
    it(`keeps to a phone's width in ${colorScheme}`, () =>
      withPage(
        outage,
        async (page) => {
          assert.equal(
            await page.evaluate("getComputedStyle(document.body).backgroundColor"),
            paper,
          );
          assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
        },
        { colorScheme, viewport: { width: 360, height: 740 } },
      ));
  }

  it("has the same bytes at any thread count", () => {
    const args = ["whatif", ...fleet, "--each", "cluster", "-o", "html", "--threads"];
    assert.equal(run(...args, "1"), run(...args, "4"));
  });

  it("keeps few elements for 1,000 clusters and 10,000 bindings", () => {
    const name = (i) => `c${i % 1000}`;
    const objects = [
      ...Array.from({ length: 1000 }, (_, i) =>
        cluster(name(i), i % 2 ? "odd" : `r${i % 100}`, 10),
      ),
      ...Array.from({ length: 10000 }, (_, i) => binding(`w${i}`, { [name(2 * i + 1)]: 1 })),
    ];
    return withPage(
      ["whatif", "--fleet", fileOf(objects), "--lose", "region=odd"],
      async (page) => {
        assert.deepEqual(await texts(page, "#workloads [role=status]"), ["1–25 of 10,000"]);
        await page.getByRole("button", { name: "odd", exact: true }).click();
        await page.getByRole("button", { name: "Show 20 more of 480" }).click();
        assert.equal(await page.locator("#fleet .cluster.lost").count(), 40);
        await page.getByLabel("By cluster", { exact: true }).check();
        const targets = Object.values(await ends(page, "targets"));
        assert.deepEqual([targets.length, total(targets)], [10, 10000]);
        assert.ok((await elements(page)) < 3000, `${await elements(page)} elements`);
        await page.getByRole("searchbox").fill("w9999");
        assert.deepEqual(await texts(page, NAMES), ["shop/w9999"]);
      },
    );
  });
});

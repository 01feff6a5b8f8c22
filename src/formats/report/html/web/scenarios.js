// The overview of --each, in which the reader chooses a scenario.
import { caveatsOf, isDoubtful } from "./caveats.js";
import {
  failuresIn,
  mainFailures,
  report,
  shortfallOf,
  standingIn,
  sum,
  text,
  workloadOf,
} from "./data.js";
import { choice, element, section, span } from "./dom.js";
import { verdict } from "./summary.js";
import { compareNames, count, number } from "./words.js";

/** @import {PackedScenario} from "./data.js" */

const mainCaveats = caveatsOf(report.main);

/**
 * Whether a workload fails that did not at the starting point, or is shorter than it was there.
 * @param {PackedScenario} packed
 */
function makesWorse(packed) {
  return failuresIn(packed).some((outcome) => {
    const earlier = mainFailures.get(workloadOf(outcome));
    return !earlier || shortfallOf(outcome) > shortfallOf(earlier);
  });
}

/**
 * @param {PackedScenario} packed
 * @param {string} name
 */
function entryOf(packed, name = text(packed.lost)) {
  const failures = [...failuresIn(packed), ...standingIn(packed)];
  const caveats = caveatsOf(packed);
  return {
    packed,
    name,
    failed: failures.length,
    short: sum(failures, shortfallOf),
    doubtful: isDoubtful(caveats) || isDoubtful(mainCaveats),
    grows: caveats.newNodes + (packed === report.main ? 0 : mainCaveats.newNodes),
  };
}

const losses = report.each.map((packed) => entryOf(packed));

/** The verdict on all scenarios together. */
export function overallVerdict() {
  const worse = report.each.filter(makesWorse).length;
  if (mainFailures.size > 0) {
    const already = count(mainFailures.size, "workload does", "workloads do");
    const further = count(losses.length, "further loss", "further losses");
    const effect = `${number(worse)} of ${further} ${worse === 1 ? "makes" : "make"} it worse`;
    return verdict("h1", "bad", `${already} not fit to begin with, and ${effect}`);
  }
  const all = count(losses.length, "loss", "losses");
  if (worse > 0) {
    const verb = worse === 1 ? "leaves" : "leave";
    return verdict("h1", "bad", `${number(worse)} of ${all} ${verb} workloads that do not fit`);
  }
  const every = `${losses.length === 1 ? "the" : "each of"} ${all}`;
  const doubtful = losses.filter((entry) => entry.doubtful).length;
  if (doubtful > 0) {
    const caveats = `${count(doubtful, "has", "have")} caveats`;
    return verdict("h1", "warn", `No workload fails in ${every}, but ${caveats}`);
  }
  const growing = losses.filter((entry) => entry.grows).length;
  const growth = growing > 0 ? `, with nodes to add for ${number(growing)}` : "";
  return verdict("h1", "good", `The fleet has room for ${every}${growth}`);
}

/** @param {ReturnType<typeof entryOf>} entry */
function entryLabel({ name, failed, short, doubtful, grows }) {
  let result = span("good", grows > 0 ? `✓ fits with ${count(grows, "new node")}` : "✓ fits");
  if (doubtful) result = span("warn", "! has caveats");
  if (failed > 0) {
    const shortfall = short > 0 ? `, ${number(short)} short` : "";
    result = span("bad", `✕ ${count(failed, "fails", "fail")}${shortfall}`);
  }
  return span("", element("b", { title: name }, name), " ", result);
}

/**
 * Lists the scenarios, worst first. It shows the first, or the one that the reader had chosen
 * before leaving or reloading the page.
 * @param {(packed: PackedScenario) => void} show
 */
export function scenarioChooser(show) {
  const entries = losses.toSorted(
    (a, b) =>
      b.short - a.short ||
      b.failed - a.failed ||
      Number(b.doubtful) - Number(a.doubtful) ||
      compareNames(a.name, b.name),
  );
  const { main } = report;
  if (main.outcomes.length + main.lostClusters.length > 0 || main.lostNodes) {
    entries.unshift(entryOf(main, "Starting point"));
  }
  const chosen = entries.find(({ name }) => name === history.state?.scenario) ?? entries[0];
  const list = element("div", { class: "scenarios", role: "radiogroup", "aria-label": "Scenario" });
  for (const entry of entries) {
    const choose = () => {
      show(entry.packed);
      history.replaceState({ scenario: entry.name }, "");
    };
    list.append(choice("scenario", entryLabel(entry), entry === chosen, choose));
  }
  show(chosen.packed);
  const how = entries.length > losses.length ? "on top of the starting point" : "by itself";
  const lead =
    `Each is lost ${how}, and those that leave the most replicas short come first. ` +
    "Choose one to see it below.";
  return section("scenarios", "Scenarios", lead, list);
}

// A scenario's verdict, and the figures behind it.
import { caveatsOf, describeCaveats, isDoubtful } from "./caveats.js";
import { groupBy, isDown, isPlacedInPart, report, sum, text } from "./data.js";
import { element, shorten, span } from "./dom.js";
import { count, hourly, listed, number } from "./words.js";

/** @import {Child} from "./dom.js" */
/** @import {Caveats} from "./caveats.js" */
/** @import {Outcome, Scenario} from "./data.js" */

/**
 * The replicas that change cluster, are added and are removed.
 * @param {Outcome[]} outcomes
 */
export function tally(outcomes) {
  const total = { moved: 0, added: 0, removed: 0 };
  for (const { moves } of outcomes) {
    for (const { from, to, replicas } of moves) {
      if (from && to) total.moved += replicas;
      else if (to) total.added += replicas;
      else total.removed += replicas;
    }
  }
  return total;
}

/**
 * @param {"h1" | "h2"} tag
 * @param {"good" | "warn" | "bad"} tone
 * @param {string} sentence
 */
export function verdict(tag, tone, sentence) {
  const mark = element("span", { class: `mark ${tone}`, "aria-hidden": "true" });
  return element(tag, { class: "verdict" }, mark, span("", sentence));
}

/**
 * What is lost, by region if it is whole regions and that is shorter.
 * @param {Scenario} scenario
 */
function describeLoss({ lost, clusters }) {
  const hit = groupBy(clusters, (cluster) => cluster.region).filter(([, own]) =>
    own.some((cluster) => cluster.lost),
  );
  const whole = hit.every(([region, own]) => region && own.every((cluster) => cluster.lost));
  const byRegion = whole && hit.length < lost.size;
  const names = byRegion ? hit.map(([region]) => `region ${region}`) : [...lost];
  const nodes = (report.main.lostNodes ?? []).flatMap(([, ...own]) => own);
  return listed([
    ...(names.length > 2 ? [count(names.length, byRegion ? "region" : "cluster")] : names),
    ...(nodes.length > 1 ? [count(nodes.length, "node")] : nodes.map((id) => `node ${text(id)}`)),
  ]);
}

/**
 * What a scenario has lost, with what was lost at its starting point.
 * @param {Scenario} scenario
 */
function describeAllLost(scenario) {
  if (!scenario.name) return describeLoss(scenario);
  const lost = new Set(report.main.lostClusters.map(text));
  const clusters = scenario.clusters.map((each) => ({ ...each, lost: lost.has(each.name) }));
  const earlier = describeLoss({ ...scenario, lost, clusters });
  return earlier ? `${earlier} and then ${scenario.name}` : scenario.name;
}

/**
 * "2 of 5 workloads do not fit", or nothing if all do.
 * @param {Scenario} scenario
 */
function describeFailures({ decided, outcomes, standing }) {
  const failed = outcomes.filter((outcome) => outcome.failure).length;
  if (failed === 0 && standing.length === 0) return "";
  if (failed === 0) {
    return `${count(standing.length, "workload still does", "workloads still do")} not fit`;
  }
  const verb = failed === 1 ? "does" : "do";
  const own = `${number(failed)} of ${count(decided, "workload")} ${verb} not fit`;
  if (standing.length === 0) return own;
  return `${own}, besides ${number(standing.length)} from the starting point`;
}

/**
 * @param {Scenario} scenario One without failures.
 * @param {Caveats} caveats
 */
function describeSuccess({ outcomes, decided }, caveats) {
  if (caveats.suspended > 0) {
    const suspended = `${count(caveats.suspended, "workload is", "workloads are")} suspended`;
    const others = decided > outcomes.filter((outcome) => outcome.extras.suspended).length;
    return others ? `${suspended} and the rest are placed` : suspended;
  }
  const verb = isDoubtful(caveats) ? "is placed" : "fits";
  return report.independent ? `each workload ${verb} by itself` : `everything ${verb}`;
}

/**
 * @param {Scenario} scenario
 * @param {"h1" | "h2"} tag
 */
export function scenarioVerdict(scenario, tag) {
  const caveats = caveatsOf(...new Set([report.main, scenario.packed]));
  const failures = describeFailures(scenario);
  const differing = scenario.outcomes.filter((outcome) => outcome.other).length;
  // After failures, the figures and sections give the caveats, which concern other workloads.
  let sentence = failures || describeSuccess(scenario, caveats) + describeCaveats(caveats);
  if (differing > 0) sentence += `, and Karmada differs on ${count(differing, "workload")}`;
  const gone = describeAllLost(scenario);
  sentence = gone ? `Without ${gone}, ${sentence}` : sentence[0].toUpperCase() + sentence.slice(1);
  if (failures) return verdict(tag, "bad", sentence);
  return verdict(tag, isDoubtful(caveats) ? "warn" : "good", sentence);
}

/**
 * @param {string} label
 * @param {number | string} value
 * @param {Child} remark
 */
export function figure(label, value, remark, style = "") {
  return element(
    "div",
    { class: style },
    element("dt", {}, label),
    element(
      "dd",
      {},
      element("b", {}, typeof value === "string" ? value : number(value)),
      span("remark", remark),
    ),
  );
}

/** @param {Scenario} scenario */
function clustersFigure({ lost, clusters }) {
  if (lost.size > 0) {
    const remark = span("", `of ${number(clusters.length)}: `, shorten([...lost], 2));
    return figure("Clusters lost", lost.size, remark);
  }
  const nodes = sum(clusters, (cluster) => cluster.nodes);
  const lostNodes = sum(clusters, (cluster) => cluster.lostNodes.length);
  if (lostNodes > 0) return figure("Nodes lost", lostNodes, `of ${number(nodes)}`);
  return figure("Clusters", clusters.length, nodes > 0 ? count(nodes, "node") : "");
}

/** @param {Scenario} scenario */
function movesFigure({ name, outcomes }) {
  const { moved, added, removed } = tally(outcomes);
  if (moved + removed === 0 && added > 0) return figure("Replicas added", added, "none moved");
  const remarks = [
    name && report.main.outcomes.length > 0 && "after the starting point",
    added > 0 && `${number(added)} added`,
    removed > 0 && `${number(removed)} removed`,
  ];
  return figure("Replicas moved", moved, remarks.filter(Boolean).join(", "));
}

/** @param {Scenario} scenario */
function failuresFigure({ outcomes, standing }) {
  const failed = [...outcomes, ...standing].filter((outcome) => outcome.failure);
  const short = sum(failed, ({ failure }) => failure?.shortfall ?? 0);
  const partial = failed.filter(isPlacedInPart).length;
  const down = failed.filter(isDown).length;
  const remarks = [
    down > 0 && `${number(down)} wholly down`,
    short > 0 && `${count(short, "replica")} short`,
    partial > 0 && `${number(partial)} placed in part`,
  ];
  const style = failed.length > 0 ? "bad" : "";
  return figure("Do not fit", failed.length, remarks.filter(Boolean).join(", "), style);
}

/** @param {Scenario} scenario */
export function figures(scenario) {
  const changed = scenario.outcomes.filter((outcome) => outcome.moves.length > 0).length;
  const { newNodes, price, evicted, unplaced, overfilled, unchecked, suspended } = caveatsOf(
    scenario.packed,
  );
  return element(
    "dl",
    { class: "figures" },
    clustersFigure(scenario),
    figure("Workloads decided", scenario.decided, `${number(changed)} with changes`),
    movesFigure(scenario),
    newNodes > 0 &&
      figure("Nodes to add", newNodes, price ? `at ${hourly(price)}` : "from node groups"),
    evicted > 0 && figure("Pods to evict", evicted, "of lower priority", "warn"),
    unplaced > 0 && figure("Replicas on no node", unplaced, "they would stay pending", "warn"),
    overfilled > 0 && figure("Clusters overfilled", overfilled, "beyond allocatable", "warn"),
    unchecked > 0 && figure("Checks not made", unchecked, "the input lacks the facts", "warn"),
    suspended > 0 && figure("Suspended", suspended, "left as they are", "warn"),
    failuresFigure(scenario),
  );
}

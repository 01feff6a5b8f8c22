// A scenario's verdict, and the figures behind it.
import { groupBy, sum } from "./data.js";
import { element, span } from "./dom.js";
import { count, number, shorten } from "./words.js";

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
 * @param {boolean} fits
 * @param {string} sentence
 */
export function verdict(tag, fits, sentence) {
  const mark = element("span", { class: fits ? "mark good" : "mark bad", "aria-hidden": "true" });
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
  return names.length > 2
    ? count(names.length, byRegion ? "region" : "cluster")
    : names.join(" and ");
}

/**
 * @param {Scenario} scenario
 * @param {"h1" | "h2"} tag
 */
export function scenarioVerdict(scenario, tag) {
  const { name, decided, outcomes } = scenario;
  const failed = outcomes.filter((outcome) => outcome.failure).length;
  const differing = outcomes.filter((outcome) => outcome.other).length;
  let sentence = "everything fits";
  if (failed > 0) {
    const verb = failed === 1 ? "does" : "do";
    sentence = `${number(failed)} of ${count(decided, "workload")} ${verb} not fit`;
  }
  if (differing > 0) sentence += `, and Karmada differs on ${count(differing, "workload")}`;
  const gone = name || describeLoss(scenario);
  sentence = gone ? `Without ${gone}, ${sentence}` : sentence[0].toUpperCase() + sentence.slice(1);
  return verdict(tag, failed === 0, sentence);
}

/**
 * @param {string} label
 * @param {number} value
 * @param {string} remark
 */
function figure(label, value, remark, style = "") {
  return element(
    "div",
    { class: style },
    element("dt", {}, label),
    element("dd", {}, element("b", {}, number(value)), span("remark", remark)),
  );
}

/** @param {Scenario} scenario */
export function figures({ lost, clusters, decided, outcomes }) {
  const { moved, added, removed } = tally(outcomes);
  const changed = outcomes.filter((outcome) => outcome.moves.length > 0).length;
  const compares = outcomes.some((outcome) => outcome.other);
  const failures = outcomes.flatMap((outcome) => outcome.failure ?? []);
  const short = sum(failures, (failure) => failure.shortfall);
  const nodes = sum(clusters, (cluster) => cluster.nodes);
  const growth = outcomes.flatMap((outcome) => outcome.extras.growth ?? []);
  const newNodes = sum(growth, (plan) => plan[2]);
  const others = [
    added > 0 && `${number(added)} added`,
    removed > 0 && `${number(removed)} removed`,
  ];
  return element(
    "dl",
    { class: "figures" },
    lost.size > 0
      ? figure(
          "Clusters lost",
          lost.size,
          `of ${number(clusters.length)}: ${shorten([...lost], 2)}`,
        )
      : figure("Clusters", clusters.length, nodes > 0 ? count(nodes, "node") : ""),
    figure(
      "Workloads decided",
      decided,
      compares ? "only those that differ or fail are listed" : `${number(changed)} with changes`,
    ),
    moved + removed === 0 && added > 0
      ? figure("Replicas added", added, "none moved")
      : figure(
          "Replicas moved",
          moved,
          (compares ? ["by those listed"] : others).filter(Boolean).join(", "),
        ),
    newNodes > 0 && figure("Nodes to add", newNodes, "from node groups"),
    figure(
      "Do not fit",
      failures.length,
      short > 0 ? `${count(short, "replica")} short` : "",
      failures.length > 0 ? "bad" : "",
    ),
  );
}

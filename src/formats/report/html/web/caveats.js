// What a scenario costs or leaves open, even if every workload in it is placed.
import { report, sum, tuples, workloadOf } from "./data.js";
import { count, hourly, listed } from "./words.js";

/** @import {PackedScenario} from "./data.js" */
/** @typedef {ReturnType<typeof caveatsOf>} Caveats */

const useAtFirst = new Map(report.use.map(([cluster, ...amounts]) => [cluster, amounts]));

/**
 * Whether a cluster was given more of some resource than it has.
 * @param {number[]} row Of PackedScenario.use.
 */
function isOverfilled([cluster, ...amounts]) {
  const before = tuples(useAtFirst.get(cluster) ?? [], 3);
  return tuples(amounts, 3).some(
    ([resource, used, allocatable]) =>
      used > allocatable && used > (before.find(([each]) => each === resource)?.[1] ?? 0),
  );
}

/** @param {number[][]} rows */
function distinct(rows) {
  return new Set(rows.map((row) => row.join())).size;
}

/** @param {PackedScenario[]} steps Scenarios that follow one another. */
export function caveatsOf(...steps) {
  const outcomes = steps.flatMap((step) => step.outcomes);
  const all = outcomes.map(([, , , extras]) => extras);
  const victims = all.flatMap((extras) => extras.victims ?? []);
  const growth = all.flatMap((extras) => extras.growth ?? []);
  const unplaced = all.flatMap((extras) => extras.unplaced ?? []);
  const lost = new Set(steps.flatMap((step) => step.lostClusters));
  const overfilled = steps.flatMap((step) => step.use.filter(isOverfilled));
  return {
    newNodes: sum(growth, ([, , nodes]) => nodes),
    // Unless some new node has none.
    price: growth.every(([, , nodes, , price]) => nodes === 0 || price >= 0)
      ? sum(growth, ([, , , , price]) => Math.max(price, 0))
      : undefined,
    ownerless: sum(steps, (step) => step.ownerless ?? 0),
    withoutData: all.filter((extras) => extras.losesData).length,
    drains: sum(steps, (step) => step.drains?.length ?? 0),
    evicted: distinct(victims.filter(([, , , waiting]) => !waiting)),
    rejected: new Set(victims.filter(([, , , waiting]) => waiting).map(([, , name]) => name)).size,
    unplaced: sum(unplaced, ([, replicas]) => replicas),
    overfilled: new Set(overfilled.map(([name]) => name).filter((name) => !lost.has(name))).size,
    unchecked: distinct(all.flatMap((extras) => extras.unchecked ?? [])),
    suspended: new Set(outcomes.filter(([, , , extras]) => extras.suspended).map(workloadOf)).size,
  };
}

/**
 * Whether "fits" would promise too much. Nodes that a group can add are room like any other.
 * @param {Caveats} caveats
 */
export function isDoubtful(caveats) {
  return caveats.suspended > 0 || describeCaveats({ ...caveats, newNodes: 0 }) !== "";
}

/**
 * ", with 4 nodes to add and 1 pod to evict", or nothing. It leaves out the suspended workloads.
 * @param {Caveats} caveats
 */
export function describeCaveats(caveats) {
  const { newNodes, price, ownerless, withoutData, drains } = caveats;
  const { evicted, rejected, unplaced, overfilled, unchecked } = caveats;
  const parts = [
    newNodes > 0 && `${count(newNodes, "node")} to add${price ? ` at ${hourly(price)}` : ""}`,
    ownerless > 0 && `${count(ownerless, "pod")} lost for good`,
    withoutData > 0 &&
      count(withoutData, "workload without its data", "workloads without their data"),
    drains > 0 && `${count(drains, "PodDisruptionBudget")} in the way of a drain`,
    evicted > 0 && `${count(evicted, "pod")} to evict`,
    rejected > 0 && `${count(rejected, "waiting workload")} to reject`,
    unplaced > 0 && `${count(unplaced, "replica")} on no node`,
    overfilled > 0 && `${count(overfilled, "cluster")} overfilled`,
    unchecked > 0 && `${count(unchecked, "check")} not made`,
  ].flatMap((part) => part || []);
  return parts.length > 0 ? `, with ${listed(parts)}` : "";
}

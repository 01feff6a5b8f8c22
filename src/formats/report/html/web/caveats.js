// What a scenario costs or leaves open, even if every workload in it is placed.
import { report, sum, tuples, workloadOf } from "./data.js";
import { count, listed } from "./words.js";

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
export function isDoubtful({ evicted, rejected, unplaced, overfilled, unchecked, suspended }) {
  return evicted + rejected + unplaced + overfilled + unchecked + suspended > 0;
}

/**
 * ", with 4 nodes to add and 1 pod to evict", or nothing. It leaves out the suspended workloads.
 * @param {Caveats} caveats
 */
export function describeCaveats({ newNodes, evicted, rejected, unplaced, overfilled, unchecked }) {
  const parts = [
    newNodes > 0 && `${count(newNodes, "node")} to add`,
    evicted > 0 && `${count(evicted, "pod")} to evict`,
    rejected > 0 && `${count(rejected, "waiting workload")} to reject`,
    unplaced > 0 && `${count(unplaced, "replica")} on no node`,
    overfilled > 0 && `${count(overfilled, "cluster")} overfilled`,
    unchecked > 0 && `${count(unchecked, "check")} not made`,
  ].flatMap((part) => part || []);
  return parts.length > 0 ? `, with ${listed(parts)}` : "";
}

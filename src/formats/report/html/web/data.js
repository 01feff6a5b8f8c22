// Reads what page.cpp wrote. In the packed types, a name or message is a position in `texts`, and
// the first text is empty. A scenario's outcomes are unpacked only when it is shown.
import { printable } from "./words.js";

/**
 * @typedef {object} PackedReport
 * @property {string[]} texts
 * @property {number} title
 * @property {1} [independent] Each workload was decided as if the others took no room.
 * @property {number[]} notes
 * @property {[name: number, region: number, provider: number, ready: 0 | 1, nodes: number,
 *     ...zones: number[]][]} clusters
 * @property {number[][]} use A cluster, then each resource with its used and allocatable amounts.
 * @property {number[][]} bindings Kind, namespace, name and policy, then clusters with replicas.
 * @property {number[]} running The fleet's workloads, as positions in `bindings`.
 * @property {PackedScenario} main
 * @property {PackedScenario[]} each
 * @property {PackedPlan} [plan] With it, `each` has the losses that no plan survives.
 *
 * @typedef {[cluster: number, nodesBefore: number, nodesAfter: number, costBefore: number,
 *     costAfter: number, lowerBound: number]} Totals Costs are in millionths of a price or a node.
 *
 * @typedef {object} PackedPlan
 * @property {number} summary
 * @property {1} [priced]
 * @property {Totals} fleet
 * @property {Totals[]} clusters
 * @property {[cluster: number, group: number, nodes: number, price: number][]} add
 * @property {[cluster: number, node: number, group: number, price: number][]} remove
 * @property {[cluster: number, pod: number, from: number, to: number][]} moves
 * @property {[cluster: number, node: number, pod: number, reason: number][]} pinned
 *
 * @typedef {object} PackedScenario
 * @property {number} lost
 * @property {number[]} lostClusters
 * @property {[cluster: number, ...nodes: number[]][]} [lostNodes]
 * @property {[cluster: number, budget: number, message: number][]} [drains] Those that are blocked.
 * @property {number} [perNode] These three count the pods that nothing starts elsewhere.
 * @property {number} [local]
 * @property {number} [ownerless]
 * @property {number[]} [ownerlessNames] Of the first.
 * @property {number} decided
 * @property {number[][]} use Of the clusters where it changed.
 * @property {PackedOutcome[]} outcomes
 *
 * @typedef {[binding: number, moves: number[], changes: number[], extras: Extras]} PackedOutcome
 *     A move is from, to and replicas. A change is a cluster and its new replicas, or -1 for none.
 *
 * @typedef {object} Extras
 * @property {[reason: number, message: number, limitedBy: number, shortfall: number,
 *     partial: 0 | 1]} [failure]
 * @property {[message: number]} [suspended] In place of `failure`.
 * @property {number} [affinity]
 * @property {number[]} [warnings]
 * @property {[cluster: number, what: number, message: number][]} [unchecked]
 * @property {number[][]} [nodes] A cluster and its count of nodes, then the first with replicas.
 * @property {[cluster: number, group: number, nodes: number, replicas: number,
 *     price: number][]} [growth] A price is in millionths an hour, and is -1 if it is not known.
 * @property {number} [cost] The price of the whole placement.
 * @property {number[]} [fixes]
 * @property {1} [losesData]
 * @property {[cluster: number, node: number, name: number, waiting: 0 | 1][]} [victims]
 *     Each is a pod, or a workload that waits on a permit.
 * @property {[cluster: number, replicas: number][]} [unplaced]
 * @property {[changes: number[], extras: Extras, reasons: number[]]} [other]
 */

/**
 * @typedef {Map<string, {used: number, allocatable: number}>} Use By resource.
 * @typedef {Map<string, number>} Shares Replicas by cluster.
 * @typedef {{from: string, to: string, replicas: number}} Move
 * @typedef {{reason: string, message: string, limitedBy: string, shortfall: number,
 *     partial: boolean}} Failure
 * @typedef {{after: Shares, failure?: Failure, extras: Extras}} Answer
 *     After a failure, `after` is the partial placement, or else what survives.
 * @typedef {Answer & {kind: string, name: string, policy: string, before: Shares, moves: Move[],
 *     warnings: string[], other?: Answer & {reasons: string[]}, standing?: boolean}} Outcome
 *     A standing outcome is a failure of the main scenario that a later scenario inherits.
 * @typedef {{name: string, region: string, provider: string, zones: string[], ready: boolean,
 *     nodes: number, lostNodes: string[], lost: boolean, before: Use, after: Use}} Cluster
 * @typedef {{name: string, lost: Set<string>, decided: number, outcomes: Outcome[],
 *     standing: Outcome[], clusters: Cluster[], packed: PackedScenario}} Scenario
 */

/** @type {PackedReport} */
export const report = JSON.parse(document.getElementById("data")?.textContent ?? "");
const printableTexts = report.texts.map(printable);

/** @param {number} id */
export function text(id) {
  return printableTexts[id];
}

/**
 * @param {number[]} flat
 * @param {number} size
 */
export function tuples(flat, size) {
  const all = [];
  for (let i = 0; i < flat.length; i += size) all.push(flat.slice(i, i + size));
  return all;
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => number} measure
 */
export function sum(items, measure) {
  return items.reduce((total, item) => total + measure(item), 0);
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 * @returns {[string, Item[]][]} In order of first appearance.
 */
export function groupBy(items, keyOf) {
  /** @type {Map<string, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups];
}

/**
 * The same for a workload in every scenario, which its position in `bindings` is not.
 * @param {PackedOutcome} outcome
 */
export function workloadOf([binding]) {
  return report.bindings[binding].slice(0, 3).join();
}

/** @param {PackedOutcome} outcome */
export function shortfallOf([, , , extras]) {
  return extras.failure?.[3] ?? 0;
}

/** @param {PackedScenario} packed */
export function failuresIn(packed) {
  return packed.outcomes.filter(([, , , extras]) => extras.failure);
}

/** The failures of the main scenario, by workload. */
export const mainFailures = new Map(failuresIn(report.main).map((one) => [workloadOf(one), one]));

/**
 * The failures of the main scenario that still hold after a further loss, which decides only the
 * bindings on the lost clusters. A failure without a partial placement leaves the old binding in
 * force, so a later success of that binding says nothing about the change that failed.
 * @param {PackedScenario} packed
 */
export function standingIn(packed) {
  if (packed === report.main || mainFailures.size === 0) return [];
  const standing = new Map(mainFailures);
  for (const outcome of packed.outcomes) {
    const workload = workloadOf(outcome);
    if (outcome[3].failure || standing.get(workload)?.[3].failure?.[4]) standing.delete(workload);
  }
  return [...standing.values()];
}

/**
 * Whether a failure has a partial placement that leaves it in some cluster.
 * @param {Answer} answer
 */
export function isPlacedInPart({ failure, after }) {
  return Boolean(failure?.partial) && after.size > 0;
}

/**
 * Whether it ran, and no replica of it is left.
 * @param {Outcome} outcome
 */
export function isDown({ failure, before, after }) {
  return Boolean(failure) && replicasIn(before) > 0 && replicasIn(after) === 0;
}

/** @param {Shares} shares */
export function replicasIn(shares) {
  return sum([...shares.values()], (replicas) => replicas);
}

/**
 * @param {number[][]} rows Of two for one cluster, the later counts.
 * @returns {(cluster: number) => Use}
 */
function unpackUse(rows) {
  const byCluster = new Map(rows.map((row) => [row[0], row]));
  return (cluster) =>
    new Map(
      tuples(byCluster.get(cluster)?.slice(1) ?? [], 3)
        .filter(([, , allocatable]) => allocatable > 0)
        .map(([resource, used, allocatable]) => [text(resource), { used, allocatable }]),
    );
}

/**
 * @param {Shares} before
 * @param {Set<string>} lost
 * @param {number[]} changes
 * @param {Extras} extras
 * @returns {Answer}
 */
function unpackAnswer(before, lost, changes, extras) {
  const after = new Map(before);
  for (const [cluster, replicas] of tuples(changes, 2)) {
    if (replicas < 0) after.delete(text(cluster));
    else after.set(text(cluster), replicas);
  }
  for (const cluster of before.keys()) if (lost.has(cluster)) after.delete(cluster);
  if (!extras.failure) return { after, extras };
  const [reason, message, limitedBy] = extras.failure.slice(0, 3).map(text);
  const [, , , shortfall, partial] = extras.failure;
  return { after, extras, failure: { reason, message, limitedBy, shortfall, partial: !!partial } };
}

/** @param {number} binding Its position in `bindings`. */
export function unpackBinding(binding) {
  const [kind, namespace, name, policy, ...shares] = report.bindings[binding];
  return {
    kind: text(kind),
    name: namespace ? `${text(namespace)}/${text(name)}` : text(name),
    policy: text(policy),
    before: new Map(tuples(shares, 2).map(([cluster, replicas]) => [text(cluster), replicas])),
  };
}

/**
 * @param {PackedOutcome} packed
 * @param {Set<string>} lost
 * @returns {Outcome}
 */
function unpackOutcome([binding, moves, changes, extras], lost) {
  const workload = unpackBinding(binding);
  const { before } = workload;
  const { other } = extras;
  return {
    ...workload,
    moves: tuples(moves, 3).map((m) => ({ from: text(m[0]), to: text(m[1]), replicas: m[2] })),
    warnings: extras.warnings?.map(text) ?? [],
    other: other && {
      ...unpackAnswer(before, lost, other[0], other[1]),
      reasons: other[2].map(text),
    },
    ...unpackAnswer(before, lost, changes, extras),
  };
}

/**
 * @param {PackedScenario} packed The main scenario, or one that follows it.
 * @returns {Scenario}
 */
export function unpackScenario(packed) {
  const lost = new Set([...report.main.lostClusters, ...packed.lostClusters].map(text));
  const before = unpackUse(report.use);
  const after = unpackUse([...report.use, ...report.main.use, ...packed.use]);
  const lostNodes = [...new Set([report.main, packed])].flatMap((step) => step.lostNodes ?? []);
  return {
    name: text(packed.lost),
    lost,
    decided: Math.max(packed.decided, packed.outcomes.length),
    outcomes: packed.outcomes.map((outcome) => unpackOutcome(outcome, lost)),
    standing: standingIn(packed).map((one) => ({ ...unpackOutcome(one, lost), standing: true })),
    packed,
    clusters: report.clusters.map(([name, region, provider, ready, nodes, ...zones]) => ({
      name: text(name),
      region: text(region),
      provider: text(provider),
      zones: zones.map(text),
      ready: ready === 1,
      nodes,
      lostNodes: lostNodes.flatMap(([cluster, ...own]) => (cluster === name ? own.map(text) : [])),
      lost: lost.has(text(name)),
      before: before(name),
      after: after(name),
    })),
  };
}

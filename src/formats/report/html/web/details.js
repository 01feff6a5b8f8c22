// All that is known of one binding.
import { groupBy, isDown, text, tuples } from "./data.js";
import { element, inPortions, joined, shorten, span } from "./dom.js";
import { framedTable } from "./table.js";
import { compareNames, count, hourly, number } from "./words.js";

/** @import {Child} from "./dom.js" */
/** @import {Extras, Move, Outcome, Shares} from "./data.js" */

/** @param {number[]} unchecked A row of Extras.unchecked. */
export function describeUnchecked([cluster, what, message]) {
  return `${text(what)}${cluster ? ` in ${text(cluster)}` : ""}: ${text(message)}`;
}

/** @param {Move} move */
export function describeMove({ from, to, replicas }) {
  const share = replicas > 0 ? `\u00a0×${number(replicas)}` : "";
  if (from === to) return `within ${to}${share}`;
  if (from && to) return `${from} → ${to}${share}`;
  return to ? `add to ${to}${share}` : `remove from ${from}${share}`;
}

/**
 * What a failure's partial placement has, lacks and gives up. Nothing if it has none.
 * @param {Outcome} outcome
 * @param {Set<string>} lost
 */
export function describePartial(outcome, lost) {
  const { failure, before, after } = outcome;
  const down = isDown(outcome);
  if (!down && !failure?.partial) return "";
  const left = [...before.keys()].filter((cluster) => !after.has(cluster) && !lost.has(cluster));
  const shortfall = failure?.shortfall ?? 0;
  const parts = [
    down && "Down: no replica is left",
    !down && (after.size > 0 ? span("", "Gets ", describeShares(after)) : "Gets no cluster"),
    !down && shortfall > 0 && `still ${count(shortfall, "replica")} short`,
    left.length > 0 && span("", "leaves ", shorten(left, 4)),
  ];
  return joined(parts, "; ");
}

/**
 * "a ×2, b ×1". What is not counted in replicas, or has none, shows only its clusters.
 * @param {Shares} shares
 */
export function describeShares(shares) {
  const counted = [...shares.values()].some((replicas) => replicas > 0);
  const names = [...shares]
    .toSorted(([a], [b]) => compareNames(a, b))
    .map(([cluster, replicas]) => (counted ? `${cluster}\u00a0×${number(replicas)}` : cluster));
  return shorten(names, 4);
}

/**
 * What a decision needs of one cluster.
 * @param {Extras} extras
 * @param {string} cluster
 */
function needsOf({ nodes, growth, victims, unplaced }, cluster) {
  /** @type {<Row extends number[]>(rows?: Row[]) => Row[]} */
  const here = (rows = []) => rows.filter((row) => text(row[0]) === cluster);
  const parts = [
    ...here(nodes).map(([, total, ...first]) => {
      const names = tuples(first, 2).map(
        ([node, replicas]) => `${text(node)} ×${number(replicas)}`,
      );
      return span("", "on ", shorten(names, 4, total));
    }),
    ...here(growth).map(([, group, added, replicas, price]) => {
      const what = added > 0 ? `add ${count(added, "node")} to` : "use nodes planned for";
      const cost = price >= 0 ? `, at ${hourly(price)}` : "";
      return `${what} ${text(group)}, for ${count(replicas, "replica")}${cost}`;
    }),
    ...groupBy(here(victims), ([, node]) => text(node)).map(([node, own]) => {
      const names = own.map(([, , victim]) => text(victim));
      return span("", "preempt ", shorten(names, 4), ` on ${node}`);
    }),
    ...here(unplaced).map(([, replicas]) => `${count(replicas, "replica")} on no node`),
  ];
  return joined(parts, "; ");
}

/**
 * @param {Outcome} outcome
 * @param {Set<string>} lost
 */
function sharesTable({ before, after, other, extras }, lost) {
  /** @type {[string, Shares][]} */
  const columns = [
    ["Before", before],
    ["After", after],
  ];
  if (other) columns.push(["Karmada", other.after]);
  const clusters = [...new Set(columns.flatMap(([, shares]) => [...shares.keys()]))];
  if (clusters.length === 0) return undefined;
  /** @param {string} cluster */
  const unchanged = (cluster) => Number(before.get(cluster) === after.get(cluster));
  /** @param {number | undefined} replicas */
  const cell = (replicas) =>
    element("td", { class: "number" }, replicas === undefined ? "–" : number(replicas));

  const anyNeeds = clusters.some((cluster) => needsOf(extras, cluster));
  const body = element("tbody");
  inPortions(
    body,
    clusters.toSorted((a, b) => unchanged(a) - unchanged(b) || compareNames(a, b)),
    {
      size: 20,
      show: (cluster) =>
        element(
          "tr",
          {},
          element("td", {}, cluster, " ", lost.has(cluster) && span("tag bad", "Lost")),
          ...columns.map(([, shares]) => cell(shares.get(cluster))),
          anyNeeds && element("td", { class: "remark" }, needsOf(extras, cluster)),
        ),
      hold: (more) =>
        element("tr", {}, element("td", { colspan: String(columns.length + 1) }, more)),
    },
  );
  const headings = [
    element("th", { scope: "col" }, "Cluster"),
    ...columns.map(([heading]) => element("th", { scope: "col", class: "number" }, heading)),
    anyNeeds && element("th", { scope: "col" }, "Added replicas"),
  ];
  return framedTable("Replicas by cluster", headings, body);
}

/**
 * @param {Outcome} outcome
 * @param {Set<string>} lost
 */
export function bindingDetails(outcome, lost) {
  const { kind, policy, failure, moves, warnings, other, extras } = outcome;
  /** @type {[string, Child[]][]} */
  const facts = [
    ["Kind", [kind]],
    ["Policy", [policy]],
    ["Affinity group", [text(extras.affinity ?? 0)]],
    ["Does not fit", [failure && `${failure.reason}: ${failure.message}`]],
    ["Partial placement", [describePartial(outcome, lost)]],
    ["Fixes", extras.fixes?.map(text) ?? []],
    ["Cost", [extras.cost !== undefined && hourly(extras.cost)]],
    ["Suspended", extras.suspended?.map(text) ?? []],
    ["Moves", [shorten(moves.map(describeMove), 20)]],
    ["Warnings", warnings],
    ["Unchecked", extras.unchecked?.map(describeUnchecked) ?? []],
    ["Karmada", [other?.failure?.message, ...(other?.reasons ?? [])]],
  ];
  const list = element("dl", { class: "facts" });
  for (const [label, values] of facts) {
    const lines = values.filter(Boolean).map((value) => element("dd", {}, value));
    if (lines.length > 0) list.append(element("dt", {}, label), ...lines);
  }
  return element("div", { class: "binding" }, list, sharesTable(outcome, lost));
}

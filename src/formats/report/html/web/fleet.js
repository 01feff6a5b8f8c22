// The fleet by region, with its use before and after.
import { groupBy, sum } from "./data.js";
import { disclosure, element, inPortions, section, span } from "./dom.js";
import { framedTable } from "./table.js";
import { amount, compareNames, count, number, percent } from "./words.js";

/** @import {Cluster, Scenario, Use} from "./data.js" */
/** @import {Child} from "./dom.js" */
/** @typedef {{before: Use, after: Use, lost: boolean, blank?: string}} Usage */

/** @type {Set<string>} What keeps workloads out, in the scenario that is shown. */
let limiting = new Set();

const MOST_CLUSTERS_OPEN = 12;
const FLEET_PORTION = 20;
const NEARLY_FULL = 0.9;

/**
 * @param {Use} use
 * @param {string} resource
 */
function shareOf(use, resource) {
  const amounts = use.get(resource);
  return amounts ? amounts.used / amounts.allocatable : 0;
}

/** @param {Use[]} uses */
function addUp(uses) {
  /** @type {Use} */
  const total = new Map();
  for (const [resource, { used, allocatable }] of uses.flatMap((use) => [...use])) {
    const soFar = total.get(resource) ?? { used: 0, allocatable: 0 };
    total.set(resource, { used: soFar.used + used, allocatable: soFar.allocatable + allocatable });
  }
  return total;
}

/**
 * What is lost or not ready offers no room, so it is left out.
 * @param {Cluster[]} clusters
 * @returns {Usage}
 */
function usageOf(clusters) {
  const ready = clusters.filter((cluster) => cluster.ready);
  return {
    before: addUp(ready.map((cluster) => cluster.before)),
    after: addUp(ready.filter((cluster) => !cluster.lost).map((cluster) => cluster.after)),
    lost: clusters.every((cluster) => cluster.lost),
    blank: ready.length === 0 ? "No cluster is ready" : undefined,
  };
}

/**
 * Besides cpu and memory, a resource that keeps a workload out, or else the fullest that is used.
 * @param {Usage} usage
 */
function tightestOther({ before, after, lost }) {
  const use = lost ? before : after;
  return [...use.keys()]
    .filter((resource) => resource !== "cpu" && resource !== "memory")
    .filter((resource) => limiting.has(resource) || shareOf(use, resource) > 0)
    .toSorted(
      (a, b) =>
        Number(limiting.has(b)) - Number(limiting.has(a)) || shareOf(use, b) - shareOf(use, a),
    )
    .at(0);
}

/**
 * @param {string} style
 * @param {number} share
 */
export function bar(style, share) {
  const node = span(style);
  node.style.width = `${Math.min(share, 1) * 100}%`;
  return node;
}

/**
 * @param {Usage} usage
 * @param {string | undefined} resource
 */
function meterCell({ before, after, lost }, resource, named = false) {
  const amounts = resource && (lost ? before : after).get(resource);
  if (!amounts) return element("td", { class: "remark" }, "–");
  const [was, is] = [shareOf(before, resource), lost ? 0 : shareOf(after, resource)];
  const [old, current] = [percent(was), lost ? "lost" : percent(is)];
  const full = is >= NEARLY_FULL;
  const free = amount(resource, Math.max(0, amounts.allocatable - amounts.used));
  const title = `${amount(resource, amounts.used)} of ${amount(resource, amounts.allocatable)}`;
  const limits = !lost && limiting.has(resource) && span("limits", "limit");
  const reading = span(
    "",
    old !== current && `${old} → `,
    element("b", {}, current),
    limits && " ",
    limits,
  );
  const remark = named ? resource : !lost && `${free} free`;
  const track = span(
    "track",
    bar(is > was ? "gained" : "freed", Math.max(was, is)),
    bar("kept", Math.min(was, is)),
  );
  const classes = full ? "meter full" : "meter";
  return element(
    "td",
    { class: classes, title },
    span("reading", reading, span("remark", remark)),
    track,
  );
}

/**
 * @param {string} style
 * @param {Child[]} label
 * @param {Usage} usage
 */
function usageRow(style, label, usage) {
  const cells =
    usage.before.size + usage.after.size > 0
      ? [
          meterCell(usage, "cpu"),
          meterCell(usage, "memory"),
          meterCell(usage, tightestOther(usage), true),
        ]
      : [
          element(
            "td",
            { class: "remark unknown", colspan: "3" },
            usage.blank ?? "No nodes and no summary are known",
          ),
        ];
  return element(
    "tr",
    { class: usage.lost ? `${style} lost` : style },
    element("th", { scope: "row" }, ...label),
    ...cells,
  );
}

/** @param {Cluster} cluster */
function clusterRow(cluster) {
  const { name, provider, zones, nodes, lostNodes, lost, ready } = cluster;
  const facts = [provider, zones.length > 1 ? count(zones.length, "zone") : zones[0]];
  if (nodes > 0) facts.push(count(nodes, "node"));
  else if (!lost && cluster.before.size > 0) facts.push("summary only");
  let state = lostNodes.length > 0 && span("tag bad", `${count(lostNodes.length, "node")} lost`);
  if (lost || !ready) state = lost ? span("tag bad", "Lost") : span("tag warn", "Not ready");
  const label = [name, " ", state, " ", span("remark", facts.filter(Boolean).join(" · "))];
  return usageRow("cluster", label, cluster);
}

/** @param {Node} more */
function moreRow(more) {
  return element("tr", { class: "cluster" }, element("td", { colspan: "4" }, more));
}

/**
 * The lost first, and then the fullest.
 * @param {Cluster[]} clusters
 */
function byConcern(clusters) {
  /** @param {Cluster} cluster */
  const concern = ({ lost, after }) =>
    lost ? Number.MAX_VALUE : Math.max(0, ...[...after.keys()].map((r) => shareOf(after, r)));
  return clusters.toSorted((a, b) => concern(b) - concern(a));
}

/**
 * @param {string} region
 * @param {Cluster[]} clusters
 * @param {boolean} open
 */
function regionRows(region, clusters, open) {
  const members = element("tbody");
  /** @param {boolean} visible */
  function show(visible) {
    members.replaceChildren();
    if (!visible) return;
    inPortions(members, byConcern(clusters), {
      size: FLEET_PORTION,
      show: clusterRow,
      hold: moreRow,
    });
  }
  const lost = clusters.filter((cluster) => cluster.lost).length;
  const label = [
    disclosure(region || "No region", show, open),
    " ",
    lost > 0 && span("tag bad", lost === clusters.length ? "Lost" : `${number(lost)} lost`),
    " ",
    span("remark", count(clusters.length, "cluster")),
  ];
  const rows = new DocumentFragment();
  rows.append(element("tbody", {}, usageRow("region", label, usageOf(clusters))), members);
  return rows;
}

/** @param {Scenario} scenario */
export function fleetSection({ clusters, outcomes, standing }) {
  if (clusters.length === 0) return undefined;
  limiting = new Set([...outcomes, ...standing].map(({ failure }) => failure?.limitedBy ?? ""));
  /** @param {Cluster[]} members */
  const hit = (members) => Math.sign(sum(members, (cluster) => Number(cluster.lost)));
  const regions = groupBy(clusters, (cluster) => cluster.region).toSorted(
    ([a, ofA], [b, ofB]) => hit(ofB) - hit(ofA) || Number(!a) - Number(!b) || compareNames(a, b),
  );
  const headings = ["Region", "CPU", "Memory", "Tightest other resource"];
  const frame = framedTable(
    "Use by region",
    headings.map((heading) => element("th", { scope: "col" }, heading)),
    regions.length > 1 &&
      element("tbody", {}, usageRow("total", ["Whole fleet"], usageOf(clusters))),
  );
  const open = clusters.length <= MOST_CLUSTERS_OPEN;
  inPortions(frame.children[0], regions, {
    size: FLEET_PORTION,
    show: ([region, members]) => regionRows(region, members, open),
    hold: (more) => element("tbody", {}, moreRow(more)),
  });
  const key = element(
    "p",
    { class: "key" },
    span("", span("kept"), "In use"),
    span("", span("gained"), "Added"),
    span("", span("freed"), "Freed or lost"),
  );
  const lead =
    "Requests as a share of allocatable, before → after. " +
    "Totals leave out clusters that are lost or not ready.";
  return section("fleet", "Fleet by region", lead, frame, key);
}

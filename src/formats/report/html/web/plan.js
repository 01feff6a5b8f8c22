// A plan of `rightsize`: what it saves, and its steps.
import { report, sum, text, unpackScenario } from "./data.js";
import { element, section, span } from "./dom.js";
import { bar, fleetSection } from "./fleet.js";
import { noticesSection } from "./notices.js";
import { figure, verdict } from "./summary.js";
import { pagedTable } from "./table.js";
import { count, number, percent, price } from "./words.js";

/** @import {PackedPlan} from "./data.js" */
/** @import {Column} from "./table.js" */

/**
 * @param {string} heading
 * @param {number} index Where a row has the text.
 * @returns {Column<number[]>}
 */
function textColumn(heading, index) {
  return { heading, cell: (row) => text(row[index]), key: (row) => text(row[index]) };
}

/**
 * @param {string} heading
 * @param {number} index
 * @param {(value: number) => string} spell
 * @returns {Column<number[]>}
 */
function amountColumn(heading, index, spell) {
  return { heading, cell: (row) => spell(row[index]), key: (row) => row[index], style: "number" };
}

/**
 * @param {string} id
 * @param {string} heading
 * @param {string} lead
 * @param {number[][]} rows
 * @param {Column<number[]>[]} columns
 */
function listSection(id, heading, lead, rows, columns) {
  if (rows.length === 0) return undefined;
  const search = {
    query: { text: "" },
    placeholder: "Search",
    words: (/** @type {number[]} */ row) => columns.map(({ cell }) => cell(row)).join(" "),
    elsewhere: () => undefined,
  };
  const options = {
    label: heading,
    rows,
    columns,
    pageSize: 15,
    ...(rows.length > 15 && { search }),
  };
  return section(id, heading, lead, pagedTable(options));
}

/** @param {PackedPlan} plan */
function planFigures({ fleet, priced, add, remove, moves }) {
  const [, nodesBefore, nodesAfter, before, after, bound] = fleet;
  const change = after > before ? "more" : "less";
  const share =
    before > 0 && after !== before
      ? `, ${percent(Math.abs(after - before) / before)} ${change}`
      : "";
  return element(
    "dl",
    { class: "figures" },
    priced && figure("Cost an hour", price(after), `from ${price(before)}${share}`),
    figure("Lower bound", priced ? price(bound) : bound / 1e6, priced ? "an hour" : "nodes"),
    figure("Nodes", nodesAfter, `from ${number(nodesBefore)}`),
    figure(
      "Nodes to add",
      sum(add, (row) => row[2]),
      `in ${count(add.length, "group")}`,
    ),
    figure("Pods to move", moves.length, `off ${count(remove.length, "node")}`),
  );
}

/** @param {PackedPlan} plan */
function costSection({ clusters, priced }) {
  const highest = clusters.reduce((most, row) => Math.max(most, row[3], row[4]), 1);
  const spell = priced ? price : (/** @type {number} */ micros) => number(micros / 1e6);
  /** @type {Column<number[]>} */
  const meter = {
    heading: priced ? "Cost an hour" : "Nodes",
    style: "meter",
    key: ([, , , before, after]) => before - after,
    cell: ([, , , before, after]) =>
      element(
        "div",
        {},
        span(
          "reading",
          span("", before !== after && `${spell(before)} → `, element("b", {}, spell(after))),
        ),
        span(
          "track",
          bar(after > before ? "gained" : "freed", Math.max(before, after) / highest),
          bar("kept", Math.min(before, after) / highest),
        ),
      ),
  };
  const columns = [textColumn("Cluster", 0), meter, amountColumn("Lower bound", 5, spell)];
  const rows = clusters.filter(([, before, after]) => before + after > 0);
  if (rows.length === 0) return undefined;
  const table = pagedTable({ label: "clusters", rows, columns, pageSize: 15, sortBy: 1 });
  return section("cost", "Cost by cluster", "Before → after, the greatest saving first.", table);
}

/** @param {PackedPlan} plan */
export function planSections(plan) {
  const scenario = unpackScenario(report.main);
  const cluster = textColumn("Cluster", 0);
  const prices = plan.priced ? [amountColumn("An hour", 3, price)] : [];
  const failures = report.each.flatMap(({ lost, outcomes }) =>
    outcomes.flatMap(([binding, , , { failure }]) =>
      failure ? [[lost, report.bindings[binding][2], failure[1]]] : [],
    ),
  );
  return [
    verdict("h1", failures.length > 0 ? "bad" : "good", text(plan.summary)),
    planFigures(plan),
    listSection(
      "failures",
      "What does not fit",
      "Even with every node that could be added.",
      failures,
      [textColumn("Lost", 0), textColumn("Workload", 1), textColumn("Why", 2)],
    ),
    costSection(plan),
    fleetSection(scenario),
    listSection("add", "First, add these nodes", "Wait until they are ready.", plan.add, [
      cluster,
      textColumn("Group", 1),
      amountColumn("Nodes", 2, number),
      ...prices,
    ]),
    listSection(
      "remove",
      "Cordon these nodes",
      "Remove them once their pods have moved.",
      plan.remove,
      [cluster, textColumn("Node", 1), textColumn("Group", 2), ...prices],
    ),
    listSection(
      "moves",
      "Evict these pods",
      "In this order, waiting for each one's replacement.",
      plan.moves,
      [cluster, textColumn("Pod", 1), textColumn("From", 2), textColumn("Expected on", 3)],
    ),
    listSection(
      "pinned",
      "Nodes that stay although nearly empty",
      "Their pods request less than half of them.",
      plan.pinned,
      [cluster, textColumn("Node", 1), textColumn("Pinned by", 2), textColumn("Why", 3)],
    ),
    noticesSection(scenario),
  ];
}

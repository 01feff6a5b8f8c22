// The tables of bindings: those that do not fit, those where Karmada differs, and all.
import { groupBy, sum } from "./data.js";
import { bindingDetails, describeMove } from "./details.js";
import { element, section, span } from "./dom.js";
import { tally } from "./summary.js";
import { pagedTable } from "./table.js";
import { compareNames, count, number, shorten } from "./words.js";

/** @import {Answer, Outcome, Scenario, Shares} from "./data.js" */
/** @import {Column} from "./table.js" */

/** @type {Column<Outcome>} */
const WORKLOAD_COLUMN = {
  heading: "Workload",
  style: "workload",
  cell: ({ name, kind }) => span("", name, " ", !kind.endsWith("Binding") && span("remark", kind)),
  key: ({ name }) => name,
};

/**
 * @param {string} heading
 * @param {(outcome: Outcome) => number} key
 * @returns {Column<Outcome>}
 */
function numberColumn(heading, key) {
  return { heading, key, style: "number", cell: (row) => (key(row) > 0 ? number(key(row)) : "–") };
}

const SHORTFALL_COLUMN = numberColumn("Short by", ({ failure }) => failure?.shortfall ?? 0);

/** @param {Shares} shares */
function replicasIn(shares) {
  return sum([...shares.values()], (replicas) => replicas);
}

/** @param {Answer} answer */
function describeAnswer({ failure, after }) {
  if (failure) return span("bad", "Does not fit");
  const shares = [...after]
    .toSorted(([a], [b]) => compareNames(a, b))
    .map(([cluster, replicas]) =>
      replicas > 0 ? `${cluster}\u00a0×${number(replicas)}` : cluster,
    );
  return shorten(shares, 4) || "Nowhere";
}

/** @param {Outcome} outcome */
function causeOf({ failure }) {
  return failure?.limitedBy || failure?.reason || "";
}

/** @param {Outcome} outcome */
function resultOf({ failure, moves, before }) {
  if (failure) return "Does not fit";
  if (moves.length === 0) return "Stays";
  if (before.size === 0) return "Placed";
  return moves.some(({ from, to }) => from && to) ? "Moves" : "Scales";
}

/** @param {Scenario} scenario */
export function failuresSection({ outcomes, lost }) {
  const rows = outcomes.filter((outcome) => outcome.failure);
  if (rows.length === 0) return undefined;
  const causes = groupBy(rows, causeOf)
    .toSorted(([, a], [, b]) => b.length - a.length)
    .map(([cause, own]) => `${cause} (${count(own.length, "workload")})`);
  const table = pagedTable({
    label: "workloads that do not fit",
    rows,
    pageSize: 10,
    sortBy: 1,
    details: (row) => bindingDetails(row, lost),
    columns: [
      WORKLOAD_COLUMN,
      SHORTFALL_COLUMN,
      { heading: "Limited by", cell: causeOf, key: causeOf, style: "cause" },
      { heading: "Why", cell: ({ failure }) => failure?.message, style: "prose" },
    ],
  });
  const lead = `Limited by ${shorten(causes, 4)}. Shortfalls are in replicas.`;
  return section("failures", "What does not fit", lead, table);
}

/** @param {Scenario} scenario */
export function comparisonSection({ outcomes, lost }) {
  const rows = outcomes.filter((outcome) => outcome.other);
  if (rows.length === 0) return undefined;
  const table = pagedTable({
    label: "differences from Karmada",
    rows,
    pageSize: 10,
    details: (row) => bindingDetails(row, lost),
    columns: [
      WORKLOAD_COLUMN,
      { heading: "This engine", cell: describeAnswer, style: "cause" },
      { heading: "Karmada", cell: ({ other }) => other && describeAnswer(other), style: "cause" },
      {
        heading: "Why",
        style: "prose",
        cell: ({ other }) =>
          element("div", {}, ...(other?.reasons ?? []).map((r) => element("p", {}, r))),
      },
    ],
  });
  const lead = "Both were asked about each workload on the same state of the fleet.";
  return section("comparison", "Where Karmada differs", lead, table);
}

/** @param {Outcome} outcome */
function wordsOf(outcome) {
  const { kind, name, policy, before, after, failure, warnings, other } = outcome;
  const why = [
    failure?.reason,
    failure?.limitedBy,
    failure?.message,
    ...warnings,
    ...(other?.reasons ?? []),
  ];
  return [kind, name, policy, resultOf(outcome), ...before.keys(), ...after.keys(), ...why].join(
    "\n",
  );
}

/** @param {Scenario} scenario */
export function bindingsSection({ outcomes, decided, lost }) {
  if (outcomes.length === 0) return undefined;
  const table = pagedTable({
    label: "workloads",
    rows: outcomes,
    pageSize: 25,
    words: wordsOf,
    details: (row) => bindingDetails(row, lost),
    columns: [
      WORKLOAD_COLUMN,
      {
        heading: "Result",
        key: resultOf,
        cell: (row) => span(row.failure ? "tag bad" : "tag", resultOf(row)),
      },
      numberColumn("Before", ({ before }) => replicasIn(before)),
      numberColumn("After", ({ after }) => replicasIn(after)),
      numberColumn("Moved", (row) => tally([row]).moved),
      SHORTFALL_COLUMN,
      {
        heading: "Changes",
        style: "prose",
        cell: (row) =>
          row.failure ? `limited by ${causeOf(row)}` : shorten(row.moves.map(describeMove), 2),
      },
    ],
  });
  let lead = "In order of deciding, with their replicas. Open one for its clusters.";
  const unlisted = decided - outcomes.length;
  if (unlisted > 0) lead += ` Not listed: ${number(unlisted)} with nothing to report.`;
  return section("workloads", "Workloads", lead, table);
}

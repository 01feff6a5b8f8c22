// The tables of bindings: those that do not fit, those where Karmada differs, and all.
import { groupBy, isPlacedInPart, sum, text } from "./data.js";
import { bindingDetails, describeMove, describePartial, describeShares } from "./details.js";
import { element, section, span } from "./dom.js";
import { tally } from "./summary.js";
import { pagedTable } from "./table.js";
import { count, number, shorten } from "./words.js";

/** @import {Answer, Outcome, Scenario, Shares} from "./data.js" */
/** @import {Column} from "./table.js" */

/** @type {Column<Outcome>} */
const WORKLOAD_COLUMN = {
  heading: "Workload",
  style: "workload",
  cell: ({ name, kind, standing }) =>
    span(
      "",
      name,
      " ",
      !kind.endsWith("Binding") && span("remark", kind),
      standing && span("remark", "since the starting point"),
    ),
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
function describeAnswer(answer) {
  if (answer.extras.suspended) return span("warn", "Suspended");
  const shares = describeShares(answer.after);
  if (!answer.failure) return shares || "Nowhere";
  return span("", span("bad", "Does not fit"), isPlacedInPart(answer) && `; gets ${shares}`);
}

/** @param {Outcome} outcome */
function causeOf({ failure }) {
  return failure?.limitedBy || failure?.reason || "";
}

/** @param {Outcome} outcome */
function resultOf(outcome) {
  const { failure, moves, before, extras } = outcome;
  if (extras.suspended) return "Suspended";
  if (failure) return isPlacedInPart(outcome) ? "Fits in part" : "Does not fit";
  if (extras.victims) return "Preempts";
  if (moves.length === 0) return "Stays";
  if (before.size === 0) return "Placed";
  return moves.some(({ from, to }) => from && to) ? "Moves" : "Scales";
}

/** @param {Outcome} outcome */
function resultTag(outcome) {
  const { suspended, victims, unplaced } = outcome.extras;
  const tone = suspended || victims || unplaced ? "tag warn" : "tag";
  return span(outcome.failure ? "tag bad" : tone, resultOf(outcome));
}

/** @param {Outcome} outcome */
function changesOf(outcome) {
  const moves = shorten(outcome.moves.map(describeMove), 2);
  return [moves, outcome.failure && `limited by ${causeOf(outcome)}`].filter(Boolean).join("; ");
}

/** @param {Scenario} scenario */
export function failuresSection({ outcomes, standing, lost }) {
  const rows = [...outcomes.filter((outcome) => outcome.failure), ...standing];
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
      {
        heading: "Why",
        style: "prose",
        cell: (row) =>
          element(
            "div",
            {},
            row.failure?.message,
            row.failure?.partial && element("p", { class: "partial" }, describePartial(row, lost)),
          ),
      },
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
  const { kind, name, policy, before, after, failure, warnings, other, extras } = outcome;
  const why = [
    failure && "does not fit",
    failure?.reason,
    failure?.limitedBy,
    failure?.message,
    ...warnings,
    ...(extras.victims ?? []).map(([, , victim]) => text(victim)),
    ...(extras.unchecked ?? []).map(([, what]) => `unchecked ${text(what)}`),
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
      { heading: "Result", key: resultOf, cell: resultTag },
      numberColumn("Before", ({ before }) => replicasIn(before)),
      numberColumn("After", ({ after }) => replicasIn(after)),
      numberColumn("Moved", (row) => tally([row]).moved),
      SHORTFALL_COLUMN,
      { heading: "Changes", style: "prose", cell: changesOf },
    ],
  });
  let lead = "Their replicas before and after. Open one for its clusters.";
  const unlisted = decided - outcomes.length;
  if (unlisted > 0) lead += ` Not listed: ${number(unlisted)} that stay as they are.`;
  return section("workloads", "Workloads", lead, table);
}

// The tables of bindings: those that do not fit, those where Karmada differs, and all.
import {
  groupBy,
  isDown,
  isPlacedInPart,
  replicasIn,
  report,
  text,
  tuples,
  unpackBinding,
} from "./data.js";
import { bindingDetails, describeMove, describePartial, describeShares } from "./details.js";
import { element, joined, section, shorten, span } from "./dom.js";
import { tally } from "./summary.js";
import { pagedTable } from "./table.js";
import { count, number } from "./words.js";

/** @import {Answer, Outcome, Scenario} from "./data.js" */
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

/** @param {Answer} answer */
function describeAnswer(answer) {
  if (answer.extras.suspended) return span("warn", "Suspended");
  const shares = describeShares(answer.after);
  if (!answer.failure) return shares || "Nowhere";
  return span(
    "",
    span("bad", "Does not fit"),
    isPlacedInPart(answer) && span("", "; gets ", shares),
  );
}

/** @param {Outcome} outcome */
function causeOf({ failure }) {
  return failure?.limitedBy || failure?.reason || "";
}

/** @param {Outcome} outcome */
function resultOf(outcome) {
  const { failure, moves, before, extras } = outcome;
  if (extras.suspended) return "Suspended";
  if (isDown(outcome)) return "Down";
  if (failure) return isPlacedInPart(outcome) ? "Fits in part" : "Does not fit";
  if (extras.victims) return "Preempts";
  if (moves.length === 0) return "Stays";
  if (extras.losesData) return "Loses its data";
  if (before.size === 0) return "Placed";
  return moves.some(({ from, to }) => from && to) ? "Moves" : "Scales";
}

/** @param {Outcome} outcome */
function resultTag(outcome) {
  const { suspended, victims, unplaced, losesData } = outcome.extras;
  const tone = suspended || victims || unplaced || losesData ? "tag warn" : "tag";
  return span(outcome.failure ? "tag bad" : tone, resultOf(outcome));
}

/** @param {Outcome} outcome */
function changesOf(outcome) {
  const moves = shorten(outcome.moves.map(describeMove), 2);
  return joined([moves, outcome.failure && `limited by ${causeOf(outcome)}`], "; ");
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
            (row.failure?.partial || isDown(row)) &&
              element("p", { class: "partial" }, describePartial(row, lost)),
            ...(row.extras.fixes ?? []).map((fix) =>
              element("p", { class: "fix" }, `Fix: ${text(fix)}`),
            ),
          ),
      },
    ],
  });
  const lead = span("", "Limited by ", shorten(causes, 4), ". Shortfalls are in replicas.");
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
    ...(extras.nodes ?? []).flatMap(([, , ...own]) => tuples(own, 2).map(([node]) => text(node))),
    ...(extras.victims ?? []).map(([, , victim]) => text(victim)),
    ...(extras.unchecked ?? []).map(([, what]) => `unchecked ${text(what)}`),
    ...(other?.reasons ?? []),
  ];
  return [kind, name, policy, resultOf(outcome), ...before.keys(), ...after.keys(), ...why].join(
    "\n",
  );
}

/** @type {ReturnType<typeof unpackBinding>[] | undefined} Made at the first search that needs it. */
let running;

/**
 * What a search finds outside the table: workloads that nothing happens to, and lost nodes.
 * @param {Scenario} scenario
 * @param {(words: string) => boolean} matches
 */
function findElsewhere({ outcomes, clusters }, matches) {
  running ??= report.running.map(unpackBinding);
  const listed = new Set(outcomes.map(({ kind, name }) => `${kind} ${name}`));
  const unaffected = running
    .filter(({ kind, name }) => matches(name) && !listed.has(`${kind} ${name}`))
    .map(({ name }) => name);
  const nodes = clusters.flatMap(({ name, lostNodes }) =>
    lostNodes.filter(matches).map((node) => `${node} of ${name}`),
  );
  return joined(
    [
      unaffected.length > 0 && span("", "Not affected: ", shorten(unaffected, 3)),
      nodes.length > 0 && span("", "Lost nodes: ", shorten(nodes, 3)),
    ],
    ". ",
  );
}

// It outlasts a change of scenario.
const workloadQuery = { text: "" };

/** @param {Scenario} scenario */
export function bindingsSection(scenario) {
  const { outcomes, decided, lost } = scenario;
  if (outcomes.length === 0 && report.running.length === 0) return undefined;
  const table = pagedTable({
    label: "workloads",
    rows: outcomes,
    pageSize: 25,
    search: {
      query: workloadQuery,
      placeholder: "Search by workload, cluster, node or reason",
      words: wordsOf,
      elsewhere: (matches) => findElsewhere(scenario, matches),
    },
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

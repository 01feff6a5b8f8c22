// Where replicas come from and go to, as bands between two columns.
import { groupBy, sum } from "./data.js";
import { choice, element, fill, section, span } from "./dom.js";
import { pagedTable } from "./table.js";
import { compareNames, count, number } from "./words.js";

/** @import {Move, Outcome, Scenario} from "./data.js" */
/** @typedef {{name: string, replicas: number, top: number, filled: number}} End */

// No name has a control character, so these cannot be mistaken for one.
const [ADDED, REMOVED, STRANDED, OTHERS] = [
  "\nNew replicas",
  "\nRemoved",
  "\nNot replaced",
  "\nOthers",
];
const MOST_ENDS = 10;
// In pixels. An end takes at least the height of its label.
const [BANDS_HEIGHT, LABEL_HEIGHT, END_GAP] = [200, 20, 8];

/** @param {string} name */
function isPlace(name) {
  return !name.startsWith("\n");
}

/**
 * The replicas that leave a cluster with no move to account for them, because they find no place.
 * @param {Outcome} outcome
 * @returns {Move[]}
 */
function strandedOf({ failure, extras, before, after, moves }) {
  if (!failure && !extras.suspended) return [];
  return [...before].map(([from, had]) => {
    const moved = sum(moves, (move) =>
      move.from === from && move.to !== from ? move.replicas : 0,
    );
    return { from, to: STRANDED, replicas: had - moved - (after.get(from) ?? 0) };
  });
}

/**
 * The moves, and the replicas that are lost with a workload that no longer fits.
 * @param {Scenario} scenario
 * @returns {Move[]}
 */
function flowsOf({ outcomes }) {
  return outcomes
    .flatMap((outcome) => [...outcome.moves, ...strandedOf(outcome)])
    .map(({ from, to, replicas }) => ({ from: from || ADDED, to: to || REMOVED, replicas }))
    .filter((flow) => flow.replicas > 0);
}

/**
 * Renames the ends of flows, and adds up those that then coincide.
 * @param {Move[]} flows
 * @param {(name: string) => string} source
 */
function merge(flows, source, target = source) {
  const renamed = flows.map(({ from, to, replicas }) => ({
    from: isPlace(from) ? source(from) : from,
    to: isPlace(to) ? target(to) : to,
    replicas,
  }));
  return groupBy(renamed, ({ from, to }) => `${from}\t${to}`).map(([, same]) => ({
    ...same[0],
    replicas: sum(same, (flow) => flow.replicas),
  }));
}

/**
 * The largest places first, and what is no place last.
 * @param {Move[]} flows
 * @param {"from" | "to"} side
 * @returns {End[]}
 */
function endsOf(flows, side) {
  /** @param {End} end */
  const rank = ({ name }) => [OTHERS, ADDED, REMOVED, STRANDED].indexOf(name);
  return groupBy(flows, (flow) => flow[side])
    .map(([name, own]) => ({ name, replicas: sum(own, (f) => f.replicas), top: 0, filled: 0 }))
    .toSorted(
      (a, b) => rank(a) - rank(b) || b.replicas - a.replicas || compareNames(a.name, b.name),
    );
}

/**
 * @param {Move[]} flows
 * @param {"from" | "to"} side
 * @returns {(name: string) => string} Calls all but the largest places "Others".
 */
function keepLargest(flows, side) {
  const places = endsOf(flows, side)
    .map((end) => end.name)
    .filter(isPlace);
  const kept = new Set(places.length > MOST_ENDS ? places.slice(0, MOST_ENDS - 1) : places);
  return (name) => (kept.has(name) ? name : OTHERS);
}

/**
 * Stacks the ends, sets their tops, and returns their labels.
 * @param {End[]} ends
 * @param {number} scale Pixels a replica.
 * @param {number} height Of the picture, in which the stack is centred.
 */
function stack(ends, scale, height) {
  let y = (height - stackHeight(ends, scale)) / 2;
  return ends.map((end) => {
    const [thickness, name] = [end.replicas * scale, end.name.trimStart()];
    const room = Math.max(thickness, LABEL_HEIGHT);
    end.top = y + (room - thickness) / 2;
    y += room + END_GAP;
    const label = element(
      "li",
      { class: end.name === STRANDED ? "bad" : "", title: name },
      span(isPlace(end.name) ? "place" : "place special", name),
      " ",
      element("b", {}, number(end.replicas)),
    );
    label.style.top = `${end.top}px`;
    label.style.height = `${Math.max(thickness, 1)}px`;
    return label;
  });
}

/**
 * @param {End[]} ends
 * @param {number} scale
 */
function stackHeight(ends, scale) {
  return sum(ends, (end) => Math.max(end.replicas * scale, LABEL_HEIGHT) + END_GAP) - END_GAP;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 */
function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/**
 * Draws a flow below those that its ends have already.
 * @param {End} from
 * @param {End} to
 * @param {number} replicas
 * @param {number} scale
 */
function band(from, to, replicas, scale) {
  const [left, right] = [from.top + from.filled, to.top + to.filled];
  const thickness = replicas * scale;
  from.filled += thickness;
  to.filled += thickness;
  const [leftEnd, rightEnd] = [left, right].map((y) => y + Math.max(thickness, 0.5));
  const d =
    `M0 ${left}C50 ${left} 50 ${right} 100 ${right}` +
    `V${rightEnd}C50 ${rightEnd} 50 ${leftEnd} 0 ${leftEnd}Z`;
  const title = `${from.name.trimStart()} → ${to.name.trimStart()}: ${count(replicas, "replica")}`;
  return shape("path", { d, class: to.name === STRANDED ? "bad" : "" }, shape("title", {}, title));
}

/** @param {Move[]} all */
function flowPicture(all) {
  const flows = merge(all, keepLargest(all, "from"), keepLargest(all, "to"));
  const [sources, targets] = [endsOf(flows, "from"), endsOf(flows, "to")];
  const scale = BANDS_HEIGHT / sum(flows, (flow) => flow.replicas);
  const height = Math.max(stackHeight(sources, scale), stackHeight(targets, scale));
  const left = element(
    "ul",
    { class: "sources", "aria-label": "From" },
    ...stack(sources, scale, height),
  );
  const right = element(
    "ul",
    { class: "targets", "aria-label": "To" },
    ...stack(targets, scale, height),
  );
  const bands = sources.flatMap((from) =>
    targets.flatMap((to) => {
      const flow = flows.find((each) => each.from === from.name && each.to === to.name);
      return flow ? band(from, to, flow.replicas, scale) : [];
    }),
  );
  const frame = {
    viewBox: `0 0 100 ${height}`,
    height: String(height),
    preserveAspectRatio: "none",
  };
  const picture = shape("svg", { ...frame, "aria-hidden": "true" }, ...bands);
  return element("div", { class: "flow" }, left, picture, right);
}

/** @param {Move[]} flows */
function flowTable(flows) {
  const table = pagedTable({
    label: "moves",
    rows: flows,
    pageSize: 10,
    sortBy: 2,
    columns: [
      { heading: "From", cell: (flow) => flow.from.trimStart(), key: (flow) => flow.from },
      { heading: "To", cell: (flow) => flow.to.trimStart(), key: (flow) => flow.to },
      {
        heading: "Replicas",
        cell: (f) => number(f.replicas),
        key: (f) => f.replicas,
        style: "number",
      },
    ],
  });
  return element("details", {}, element("summary", {}, "As a table"), table);
}

/** @param {Scenario} scenario */
export function flowSection(scenario) {
  const byCluster = merge(flowsOf(scenario), (name) => name);
  if (byCluster.length === 0) return undefined;
  const regions = new Map(scenario.clusters.map(({ name, region }) => [name, region]));
  const byRegion = merge(byCluster, (name) => regions.get(name) || "No region");
  const crowded =
    Math.max(endsOf(byCluster, "from").length, endsOf(byCluster, "to").length) > MOST_ENDS;
  const hasRegions = new Set(regions.values()).size > 1;

  const view = element("div");
  /** @param {Move[]} flows */
  const show = (flows) => fill(view, [flowPicture(flows), flowTable(flows)]);
  const first = crowded && hasRegions ? byRegion : byCluster;
  show(first);
  const levels = element(
    "div",
    { class: "levels", role: "radiogroup", "aria-label": "Group moves" },
    choice("level", "By cluster", first === byCluster, () => show(byCluster)),
    choice("level", "By region", first === byRegion, () => show(byRegion)),
  );
  let lead = "Replicas, from where they were to where they go.";
  if (byCluster.some((flow) => flow.to === STRANDED)) {
    lead += " Those that find no place are not replaced.";
  }
  return section("moves", "Moves", lead, hasRegions && levels, view);
}

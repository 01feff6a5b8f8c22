// The overview of --each, in which the reader chooses a scenario.
import { failuresIn, report, text } from "./data.js";
import { choice, element, section, span } from "./dom.js";
import { verdict } from "./summary.js";
import { compareNames, count, number } from "./words.js";

/** @import {PackedScenario} from "./data.js" */

export function overallVerdict() {
  const failing = report.each.filter((packed) => failuresIn(packed) > 0).length;
  const all = count(report.each.length, "loss", "losses");
  const already = failuresIn(report.main);
  const sentence =
    failing > 0
      ? `${number(failing)} of ${all} ${failing === 1 ? "leaves" : "leave"} workloads that do not fit`
      : `The fleet has room for ${report.each.length === 1 ? "the" : "each of"} ${all}`;
  const before = `; ${count(already, "workload does", "workloads do")} not fit to begin with`;
  return verdict("h1", failing + already === 0, already > 0 ? sentence + before : sentence);
}

/**
 * Lists the scenarios, worst first, and shows the first.
 * @param {(packed: PackedScenario) => void} show
 */
export function scenarioChooser(show) {
  const entries = report.each
    .map((packed) => ({ packed, name: text(packed.lost), failed: failuresIn(packed) }))
    .toSorted((a, b) => b.failed - a.failed || compareNames(a.name, b.name));
  const { main } = report;
  if (main.outcomes.length + main.lostClusters.length > 0) {
    entries.unshift({ packed: main, name: "Starting point", failed: failuresIn(main) });
  }
  const list = element("div", { class: "scenarios", role: "radiogroup", "aria-label": "Scenario" });
  entries.forEach(({ packed, name, failed }, index) => {
    const result =
      failed > 0 ? span("bad", `✕ ${count(failed, "fails", "fail")}`) : span("good", "✓ fits");
    const label = span("", element("b", { title: name }, name), " ", result);
    list.append(choice("scenario", label, index === 0, () => show(packed)));
  });
  show(entries[0].packed);
  const lead = "Each is lost by itself, and the worst come first. Choose one to see it below.";
  return section("scenarios", "Scenarios", lead, list);
}

// Puts the page together.
import { aftermathSection } from "./aftermath.js";
import { bindingsSection, comparisonSection, failuresSection } from "./bindings.js";
import { report, text, unpackScenario } from "./data.js";
import { element, fill } from "./dom.js";
import { evictionsSection } from "./evictions.js";
import { fleetSection } from "./fleet.js";
import { flowSection } from "./flow.js";
import { noticesSection } from "./notices.js";
import { planSections } from "./plan.js";
import { overallVerdict, scenarioChooser } from "./scenarios.js";
import { figures, scenarioVerdict } from "./summary.js";

/** @import {PackedScenario} from "./data.js" */

function reportSections() {
  const several = report.each.length > 0;
  const headline = element("div", { "aria-live": "polite" });
  const sections = element("div");
  /** @param {PackedScenario} packed */
  function show(packed) {
    const scenario = unpackScenario(packed);
    fill(headline, [scenarioVerdict(scenario, several ? "h2" : "h1")]);
    const parts = [
      failuresSection,
      aftermathSection,
      evictionsSection,
      comparisonSection,
      fleetSection,
      flowSection,
      noticesSection,
      bindingsSection,
    ];
    fill(sections, [figures(scenario), ...parts.map((part) => part(scenario))]);
  }
  if (!several) show(report.main);

  const overview = several ? [overallVerdict(), scenarioChooser(show)] : [];
  return [...overview, headline, sections];
}

function showReport() {
  document.title = text(report.title);
  const title = element("p", { class: "title" }, element("b", {}, "placement"), text(report.title));
  const parts = report.plan ? planSections(report.plan) : reportSections();
  document.body.append(element("main", {}, title, ...parts));
}

showReport();

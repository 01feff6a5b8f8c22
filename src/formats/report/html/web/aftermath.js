// What a loss does besides moving replicas.
import { text } from "./data.js";
import { element, section, shorten, span } from "./dom.js";
import { count } from "./words.js";

/** @import {Child} from "./dom.js" */
/** @import {Scenario} from "./data.js" */

/**
 * @param {string} label
 * @param {boolean} isCaveat
 * @param {...Child} children
 */
function effect(label, isCaveat, ...children) {
  return element("li", {}, span(isCaveat ? "tag warn" : "tag", label), span("", ...children));
}

/** @param {Scenario} scenario */
export function aftermathSection({ packed, outcomes }) {
  const { ownerless = 0, ownerlessNames = [], perNode = 0, local = 0 } = packed;
  const withoutData = outcomes.filter(({ extras }) => extras.losesData).map(({ name }) => name);
  const effects = [
    ownerless > 0 &&
      effect(
        "No owner",
        true,
        `Nothing replaces ${count(ownerless, "pod")}: `,
        shorten(ownerlessNames.map(text), 3, ownerless),
      ),
    withoutData.length > 0 &&
      effect("No data", true, "Would start without the lost volumes: ", shorten(withoutData, 3)),
    ...(packed.drains ?? []).map((row) => {
      const [cluster, budget, message] = row.map(text);
      const sentence = `In ${cluster}, the PodDisruptionBudget ${budget} would block a drain`;
      return effect("Drain", true, `${sentence}: ${message}.`);
    }),
    ...(packed.lostNodes ?? []).map(([cluster, ...nodes]) =>
      effect("Nodes", false, `${text(cluster)} loses `, shorten(nodes.map(text), 5)),
    ),
    perNode > 0 && effect("Stays", false, count(perNode, "DaemonSet or static pod")),
    local > 0 && effect("Stays", false, `${count(local, "pod")} of kube-* and --local namespaces`),
  ];
  if (!effects.some(Boolean)) return undefined;
  return section("aftermath", "What is lost", "", element("ul", { class: "notices" }, ...effects));
}

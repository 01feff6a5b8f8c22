// The run's notes, and the decisions' warnings and unchecked rules with each text once.
import { groupBy, report, text } from "./data.js";
import { describeUnchecked } from "./details.js";
import { element, inPortions, section, shorten, span } from "./dom.js";

/** @import {Outcome, Scenario} from "./data.js" */

/**
 * Each message once with the workloads that drew it, the commonest first.
 * @param {string} label
 * @param {Outcome[]} outcomes
 * @param {(outcome: Outcome) => string[]} messagesOf
 */
function gather(label, outcomes, messagesOf) {
  const all = outcomes.flatMap((outcome) =>
    messagesOf(outcome).map((message) => ({ name: outcome.name, message })),
  );
  return groupBy(all, ({ message }) => message)
    .toSorted(([, a], [, b]) => b.length - a.length)
    .map(([message, same]) => ({ label, message, names: same.map(({ name }) => name) }));
}

/** @param {Scenario} scenario */
export function noticesSection({ outcomes }) {
  const notices = [
    ...report.notes.map((note) => ({ label: "Note", message: text(note), names: [] })),
    ...gather(
      "Unchecked",
      outcomes,
      ({ extras }) => extras.unchecked?.map(describeUnchecked) ?? [],
    ),
    ...gather("Warning", outcomes, ({ warnings }) => warnings),
  ];
  if (notices.length === 0) return undefined;
  const list = element("ul", { class: "notices" });
  inPortions(list, notices, {
    size: 10,
    show: ({ label, message, names }) =>
      element(
        "li",
        {},
        span(names.length > 0 ? "tag warn" : "tag", label),
        span("", message, " ", span("remark", shorten(names, 3))),
      ),
    hold: (more) => element("li", {}, more),
  });
  return section("notices", "Warnings and notes", "", list);
}

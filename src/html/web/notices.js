// The run's notes, and the decisions' warnings with each text once.
import { groupBy, report, text } from "./data.js";
import { element, inPortions, section, span } from "./dom.js";
import { shorten } from "./words.js";

/** @import {Scenario} from "./data.js" */

/** @param {Scenario} scenario */
export function noticesSection({ outcomes }) {
  const warned = outcomes.flatMap(({ name, warnings }) =>
    warnings.map((message) => ({ name, message })),
  );
  const notices = [
    ...report.notes.map((note) => ({ message: text(note), names: [] })),
    ...groupBy(warned, ({ message }) => message)
      .toSorted(([, a], [, b]) => b.length - a.length)
      .map(([message, same]) => ({ message, names: same.map(({ name }) => name) })),
  ];
  if (notices.length === 0) return undefined;
  const list = element("ul", { class: "notices" });
  inPortions(list, notices, {
    size: 10,
    show: ({ message, names }) =>
      element(
        "li",
        {},
        names.length > 0 ? span("tag warn", "Warning") : span("tag", "Note"),
        span("", message, " ", span("remark", shorten(names, 3))),
      ),
    hold: (more) => element("li", {}, more),
  });
  return section("notices", "Warnings and notes", "", list);
}

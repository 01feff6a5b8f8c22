// A table to search, sort and page through. Only the page in view has elements.
import { button, disclosure, element, field, fill, joined, span } from "./dom.js";
import { compareNames, number } from "./words.js";

/** @import {Child} from "./dom.js" */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} heading
 * @property {(row: Row) => Child} cell
 * @property {(row: Row) => string | number} [key] To sort by. Numbers go largest first.
 * @property {string} [style] The class of its cells.
 */

/**
 * @template Row
 * @typedef {object} Search
 * @property {{text: string}} query What the field starts with. It follows what is typed.
 * @property {string} placeholder
 * @property {(row: Row) => string} words What is looked through.
 * @property {(matches: (words: string) => boolean) => Child} elsewhere What else the query finds.
 */

/**
 * @template Row
 * @typedef {object} TableOptions
 * @property {string} label
 * @property {Row[]} rows
 * @property {Column<Row>[]} columns
 * @property {number} pageSize
 * @property {number} [sortBy] The position of the column that is sorted at first.
 * @property {Search<Row>} [search]
 * @property {(row: Row) => Node} [details] What the first cell opens.
 */

/**
 * A frame in which a wide table scrolls sideways.
 * @param {string} label
 * @param {Child[]} headings
 * @param {...Child} bodies
 */
export function framedTable(label, headings, ...bodies) {
  const head = element("thead", {}, element("tr", {}, ...headings));
  const table = element("table", { "aria-label": label }, head, ...bodies);
  return element("div", { class: "frame" }, table);
}

/**
 * @template Row
 * @param {TableOptions<Row>} options
 * @param {Row} row
 */
function tableRow({ columns, details }, row) {
  const line = element("tr");
  /** @type {Element | undefined} */
  let opened;
  /** @param {boolean} open */
  function showDetails(open) {
    opened?.remove();
    if (!open) return;
    const cell = element("td", { colspan: String(columns.length) }, details?.(row));
    opened = element("tr", { class: "details" }, cell);
    line.after(opened);
  }
  columns.forEach(({ heading, cell, style = "" }, index) => {
    const content = details && index === 0 ? disclosure(cell(row), showDetails) : cell(row);
    line.append(element("td", { class: style, "data-label": heading }, content));
  });
  return line;
}

/**
 * @template Row
 * @param {TableOptions<Row>} options
 */
export function pagedTable(options) {
  const { label, rows, columns, pageSize, search } = options;
  let order = rows.map((_, index) => index);
  let matches = order;
  let page = 0;
  /** @type {string[]} Made at the first search. */
  let haystacks = [];
  /** @type {Child} */
  let foundElsewhere;

  const body = element("tbody");
  const status = element("span", { role: "status" });
  const previous = button("Previous", () => turnTo(page - 1));
  const next = button("Next", () => turnTo(page + 1));
  const input = field({
    type: "search",
    "aria-label": `Search ${label}`,
    placeholder: search?.placeholder ?? "",
  });
  input.value = search?.query.text ?? "";
  input.addEventListener("input", filter);
  const headings = columns.map(({ heading, key, style = "" }, index) =>
    element(
      "th",
      { scope: "col", class: style },
      key ? button(heading, () => sort(index), "sort") : heading,
    ),
  );

  /** @param {number} wanted */
  function turnTo(wanted) {
    const last = Math.max(0, Math.ceil(matches.length / pageSize) - 1);
    page = Math.max(0, Math.min(wanted, last));
    const first = page * pageSize;
    const shown = matches.slice(first, first + pageSize);
    fill(
      body,
      shown.map((index) => tableRow(options, rows[index])),
    );
    const range = `${number(first + 1)}–${number(first + shown.length)} of ${number(matches.length)}`;
    const none = input.value.trim() ? "Nothing matches" : "No workload is affected";
    fill(status, [joined([shown.length > 0 && range, foundElsewhere], ". ") || none]);
    // A button that was truly disabled would drop the keyboard's focus.
    previous.ariaDisabled = String(page === 0);
    next.ariaDisabled = String(page === last);
  }

  function filter() {
    const terms = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    /** @param {string} lowered */
    const hasAll = (lowered) => terms.every((term) => lowered.includes(term));
    matches = order;
    foundElsewhere = undefined;
    if (search) search.query.text = input.value;
    if (search && terms.length > 0) {
      if (haystacks.length === 0) haystacks = rows.map((row) => search.words(row).toLowerCase());
      matches = order.filter((index) => hasAll(haystacks[index]));
      foundElsewhere = search.elsewhere((words) => hasAll(words.toLowerCase()));
    }
    turnTo(0);
  }

  /** @param {number} column */
  function sort(column) {
    const keys = rows.map((row) => columns[column].key?.(row) ?? 0);
    const numeric = typeof keys[0] === "number";
    const was = headings[column].ariaSort;
    const sign = (was ? was === "ascending" : numeric) ? -1 : 1;
    for (const heading of headings) heading.removeAttribute("aria-sort");
    headings[column].ariaSort = sign > 0 ? "ascending" : "descending";
    /** @type {(a: number, b: number) => number} */
    const compare = numeric
      ? (a, b) => Number(keys[a]) - Number(keys[b])
      : (a, b) => compareNames(String(keys[a]), String(keys[b]));
    order = order.toSorted((a, b) => sign * compare(a, b));
    filter();
  }

  if (options.sortBy === undefined) filter();
  else sort(options.sortBy);
  const pages = rows.length > pageSize && span("buttons", previous, next);
  return element(
    "div",
    {},
    search && input,
    element("div", { class: "paged" }, framedTable(label, headings, body)),
    (search || pages) && element("div", { class: "pager" }, status, pages),
  );
}

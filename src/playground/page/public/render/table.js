import { h } from "../dom.js";

/** Draws rows of cells. The first row is the header. */
export function renderTable([header, ...rows], alignments = [], caption) {
  const row = (cells, tag) =>
    h(
      "tr",
      {},
      cells.map((cell, column) => h(tag, { class: alignments[column] ?? false }, cell)),
    );
  return h(
    "div",
    { class: "table" },
    h(
      "table",
      {},
      caption && h("caption", {}, caption),
      h("thead", {}, row(header, "th")),
      h(
        "tbody",
        {},
        rows.map((cells) => row(cells, "td")),
      ),
    ),
  );
}

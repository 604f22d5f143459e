import { h } from "../dom.js";

/** @import { Child } from "../dom.js" */

/**
 * Draws rows of cells. The first row is the header.
 * @param {Child[][]} rows
 * @param {(string | null | undefined)[]} alignments
 * @param {string} [caption]
 */
export function renderTable([header = [], ...rows], alignments = [], caption) {
  /**
   * @param {Child[]} cells
   * @param {"th" | "td"} tag
   */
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

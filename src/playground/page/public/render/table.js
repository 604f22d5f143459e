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
  const scroller = h(
    "div",
    { class: "table-scroller", role: "region", "aria-label": caption ?? "Table" },
    h(
      "table",
      {},
      h("thead", {}, row(header, "th")),
      h(
        "tbody",
        {},
        rows.map((cells) => row(cells, "td")),
      ),
    ),
  );
  const more = h("button", { type: "button", class: "more-columns", hidden: true }, "More columns →");
  more.addEventListener("click", () =>
    scroller.scrollBy({ left: scroller.clientWidth / 2, behavior: "smooth" }),
  );
  function showIfCut() {
    more.hidden = scroller.scrollWidth - scroller.clientWidth - scroller.scrollLeft < 1;
  }
  scroller.addEventListener("scroll", showIfCut);
  new ResizeObserver(showIfCut).observe(scroller);
  return h("div", { class: "table" }, caption && h("strong", { class: "caption" }, caption), scroller, more);
}

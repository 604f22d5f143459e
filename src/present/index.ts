export { annotateAnswer, type CrossChecker } from "./answer.ts";
export { renderChart } from "./chart-png.ts";
export { type Chart, toChart } from "./chart.ts";
export { toCsv } from "./csv.ts";
export { readDataset } from "./dataset.ts";
export {
  type Exhibit,
  exhibitsIn,
  offersFor,
  resultOf,
  type ShownCell,
  toExhibit,
  toWholeExhibit,
} from "./exhibit.ts";
export { checkFigures } from "./figures/check.ts";
export type { CrossCheck } from "./figures/cross-check/index.ts";
export { markUnverified, withholdFigures } from "./figures/marks.ts";
export { shownPart } from "./shown-part.ts";
export { sourcesOf } from "./sources.ts";
export { toTable } from "./table.ts";

export { renderChart } from "./chart-png.ts";
export { type Chart, toChart } from "./chart.ts";
export { toCsv } from "./csv.ts";
export type { ToolResult } from "./dataset.ts";
export { type CheckedFigure, checkFigures, markUnverified } from "./figures/check.ts";
export type { Match } from "./figures/evidence.ts";
export { type Cell, type Table, toTable } from "./table.ts";

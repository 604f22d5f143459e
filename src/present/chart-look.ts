import type { Config, Mark } from "vega";

export const WIDTH = 1400;
export const HEIGHT = 760;
export const FONT_SIZE = 20;
const INK = "#1d1c1d";
const GRID = "#e5e5e5";
/** Okabe and Ito's colours, which people with colour blindness can tell apart. */
export const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

export const LOOK: Config = {
  mark: { aria: false },
  title: {
    color: INK,
    fontSize: 26,
    fontWeight: "normal",
    subtitleColor: INK,
    subtitleFontSize: FONT_SIZE,
    offset: 20,
    frame: "bounds",
    limit: WIDTH - 100,
  },
  axis: {
    labelColor: INK,
    labelFontSize: FONT_SIZE,
    labelPadding: 12,
    labelLimit: 0,
    titleColor: INK,
    titleFontSize: FONT_SIZE,
    titleFontWeight: "normal",
    titlePadding: 14,
    ticks: false,
    domainColor: GRID,
    gridColor: GRID,
  },
  legend: {
    orient: "bottom",

    layout: { bottom: { anchor: "middle" } },
    labelColor: INK,
    labelFontSize: FONT_SIZE,
    labelLimit: 0,
    labelOffset: 8,
    columnPadding: 24,
    rowPadding: 6,
  },
};

// The marks draw the data on the scales that chart-spec.ts names.
const colour = { scale: "colour", field: "series" };
const position = { x: { scale: "x", field: "at" }, y: { scale: "y", field: "value" } };

export const LINES: Mark[] = [
  {
    type: "group",
    from: { facet: { name: "line", data: "points", groupby: "series" } },
    marks: [
      {
        type: "line",
        from: { data: "line" },
        encode: {
          update: {
            ...position,
            defined: { signal: "datum.value !== null" },
            stroke: colour,
            strokeDash: { scale: "dash", field: "series" },
            strokeWidth: { value: 3 },
            strokeJoin: { value: "round" },
          },
        },
      },
    ],
  },
  {
    type: "symbol",
    from: { data: "dots" },
    encode: { update: { ...position, fill: colour, size: { value: 120 } } },
  },
];

export const BARS: Mark[] = [
  {
    type: "rect",
    from: { data: "known" },
    encode: {
      update: {
        x: { ...position.x, offset: { scale: "beside", field: "series" } },
        width: { scale: "beside", band: 1 },
        y: position.y,
        y2: { scale: "y", value: 0 },
        fill: colour,
      },
    },
  },
];

import { decode } from "fast-png";
import { expect, test } from "vitest";
import { renderChart, toChart } from "../../src/present/index.ts";

const chartOf = (rows: object[], chart: object | undefined, format = "fraction") =>
  toChart({ structuredContent: { rows, display: { columns: [{ key: "value", format }], chart } } });
const hint = { type: "line", x: "time", y: ["value"], series: "service" };

test("times are sorted and shortened, rows split into series, and a gap stays a gap", () => {
  const rows = [
    { service: "web", time: "2026-03-01T11:01:00+01:00", value: 0.07 },
    { service: "web", time: "2026-03-01T10:00:00Z", value: 0 },
    { service: "api", time: "2026-03-01T10:00:00Z", value: "0.5" },
  ];
  expect(chartOf(rows, hint)).toMatchObject({
    xLabel: "Time (2026-03-01, UTC)",
    labels: ["10:00", "10:01"],
    series: [
      { name: "web", values: [0, 7] },
      { name: "api", values: [50, null] },
    ],
    style: { format: "percent" },
  });
});

test("labels that are not dates keep their order", () => {
  expect(
    chartOf(
      [
        { time: "b", value: 1 },
        { time: "a", value: 2 },
      ],
      hint,
    )?.labels,
  ).toEqual(["b", "a"]);
});

test("there is no chart without a hint, for one point, or across currencies", () => {
  const rows = [
    { time: "a", value: 1, currency: "USD" },
    { time: "b", value: 2, currency: "EUR" },
  ];
  expect(chartOf(rows, hint)).toBeDefined();
  expect(chartOf(rows, undefined)).toBeUndefined();
  expect(chartOf(rows.slice(1), hint)).toBeUndefined();
  expect(chartOf(rows, hint, "money")).toBeUndefined();
});

test("a long series becomes an opaque PNG with its title and its line", async () => {
  const rows = Array.from({ length: 500 }, (_, index) => ({
    time: `p${index}`,
    value: Math.sin(index / 30),
  }));
  const image = decode(await renderChart(chartOf(rows, { ...hint, title: "A title to look for" })!));
  const count = (height: number, colour: string) => {
    const wanted = Buffer.from(colour, "hex").readUInt32LE();
    const pixels = new Uint32Array(Uint8Array.from(image.data).buffer, 0, image.width * height);
    return pixels.filter((pixel) => pixel === wanted).length;
  };
  expect(count(1, "ffffffff")).toBe(image.width);
  expect(count(70, "1d1c1dff")).toBeGreaterThan(100);
  expect(count(image.height, "0072b2ff")).toBeGreaterThan(2000);
});

test("any text is drawn as text, in the font's own letters", async () => {
  const draw = (text: string) =>
    renderChart({
      type: "bar",
      title: text,
      xLabel: text,
      labels: [text, text],
      series: [{ name: text, values: [-1, null] }],
      style: { unit: text },
    });
  // Letters that the font lacks would all be the same box.
  const pictures = await Promise.all(["Ж", "Я", "λ", "ệ", "</text>'\"&\0\ud800"].map(draw));
  expect(new Set(pictures.map((picture) => picture.toString("base64"))).size).toBe(5);
});

test("companies with one period each are bars, and the title names one that has no value", () => {
  const rows = [
    { ticker: "PEAR", period: "FY2025", margin: 4 },
    { ticker: "PLUM", period: "FY2026", margin: 7 },
    { ticker: "BANK", period: "FY2025", margin: null },
  ];
  const display = { chart: { type: "line", x: "period", y: ["margin"], series: "ticker" } };
  expect(toChart({ structuredContent: { rows, display } })).toMatchObject({
    type: "bar",
    title: "Margin (none for BANK)",
    labels: ["PEAR FY2025", "PLUM FY2026"],
    series: [{ name: "Margin", values: [4, 7] }],
  });
});

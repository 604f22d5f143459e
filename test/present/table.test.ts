import { describe, expect, test } from "vitest";
import { shownPart, toCsv, toTable } from "../../src/present/index.ts";

const structured = (structuredContent: unknown) => ({ structuredContent });
const text = (body: string) => ({ content: [{ type: "text", text: body }] });
const texts = (result) => toTable(result)?.rows.map((row) => row.map((cell) => cell.text));

test("a name that states a size or a duration is written as people do, and stays exact in CSV", () => {
  const row = {
    size_bytes: 2048,
    latencyMs: 95_432,
    age_in_hours: 50,
    created_ms: 17,
    errors_last_5_minutes: 90,
  };
  const result = structured([row]);
  expect(texts(result)).toEqual([["2 KiB", "1 min 35 s", "2 d 2 h", "17", "90"]]);
  const labels = (options?) =>
    toTable(result, options)
      .columns.map(({ label }) => label)
      .slice(0, 3);
  expect(labels()).toEqual(["Size", "Latency", "Age"]);
  expect(labels({ exact: true })).toEqual(["Size bytes", "Latency ms", "Age in hours"]);
});

describe("without hints", () => {
  const pods = [
    { podName: "web", restarts: 2025 },
    { podName: "", ready: false, tags: ["a"] },
  ];

  test.each([
    structured({ count: 2, pods }),
    structured({ result: JSON.stringify(pods) }),
    text(JSON.stringify(pods)),
  ])("a list of objects is a table of every field, unformatted", (result) => {
    expect(toTable(result)?.columns.map(({ label, align }) => `${label} ${align}`)).toEqual([
      "Pod name left",
      "Restarts right",
      "Ready left",
      "Tags left",
    ]);
    expect(texts(result)).toEqual([
      ["web", "2025", "–", "–"],
      ["–", "–", "false", '["a"]'],
    ]);
  });

  test.each([
    text("Done."),
    text("[not json"),
    structured({ rows: [] }),
    structured({ names: ["a", "b"] }),
    structured({ a: pods, b: pods }),
    { ...structured({ pods }), isError: true },
  ])("%j is no table", (result) => {
    expect(toTable(result)).toBeUndefined();
  });

  test("a long id in JSON text keeps its digits", () => {
    expect(texts(text('[{"id": 12345678901234567891, "share": 0.12345678901234567}]'))?.[0]?.[0]).toBe(
      "12345678901234567891",
    );
  });
});

describe("with hints", () => {
  test.each([
    ["money", 94_930_000_000, "$94.93B"],
    ["money", -1250, "-$1,250"],
    ["price", "7.5", "$7.50"],
    ["price", 0.0325, "$0.0325"],
    ["fraction", 0.46905, "46.91%"],
    ["percent", 0.67, "0.67%"],
    ["number", 1234.5, "1,234.5"],
    ["number", 0.00004, "0.00004"],
    ["money", 0, "$0"],
    ["money", null, "–"],
    ["unknown", 1234, "1234"],
  ])("%s shows %s as %s, and keeps the raw value", (format, value, shown) => {
    const result = structured({
      rows: [{ value, currency: "USD" }],
      display: { columns: [{ key: "value", format }] },
    });
    expect(toTable(result)?.rows).toEqual([[{ text: shown, raw: value }]]);
  });

  test("a transposed table links each figure, and lists each source once", () => {
    const [annual, quarterly] = ["https://example.com/k", "https://example.com/q"];
    const table = toTable(
      structured({
        rows: [
          { who: "ACME", when: "Q4", sales: 5 },
          { who: "ACME", when: "Q3", sales: 4 },
        ],
        provenance: [
          {
            sales: {
              url: annual,
              formula: "a − b",
              inputs: [{ url: annual }, { url: quarterly, form: "10-Q" }],
            },
          },
          { sales: { url: "javascript:void(0)" } },
        ],
        notes: ["Made up."],
        display: {
          title: "Sales",
          transpose: true,
          subject: ["who"],
          period: ["when"],
          columns: [{ key: "when" }, { key: "sales" }],
        },
      }),
    );
    expect(table).toEqual({
      title: "Sales",
      columns: [
        { label: "When", align: "left" },
        { label: "Q4", align: "right" },
        { label: "Q3", align: "right" },
      ],
      rows: [
        [
          { text: "Sales", raw: "Sales" },
          { text: "5", raw: 5, url: annual, formula: "a − b" },
          { text: "4", raw: 4 },
        ],
      ],
      notes: ["Made up."],
      sources: [
        { label: "ACME Q4", url: annual },
        { label: "ACME 10-Q", url: quarterly },
      ],
    });
  });

  test("an invalid hint costs only itself", () => {
    expect(toTable(structured({ rows: [{ a: 1 }], display: { title: "Kept", columns: 7 } }))).toMatchObject({
      title: "Kept",
      columns: [{ label: "A" }],
    });
  });
});

test("CSV has exact values, and nothing that a spreadsheet would run", () => {
  const rows = [
    { "=name": "=1+1", amount: -94_930_000_001, ok: true },
    { "=name": 'a, "b"', amount: "-2.5", ok: null },
    { "=name": "x;=2", amount: "-1+2", ok: false },
  ];
  expect(toCsv(toTable(structured({ rows }))!).split("\r\n")).toEqual([
    "\uFEFF'=name,Amount,Ok",
    "'=1+1,-94930000001,true",
    '"a, ""b""",-2.5,',
    `"x;=2",'-1+2,false`,
    "",
  ]);
});

test("the shown part of a table has the sources of its own rows, and no others", () => {
  const rows = Array.from({ length: 500 }, (_, value) => ({ value }));
  const provenance = rows.map(({ value }) => ({ value: { url: `https://example.com/${value}` } }));
  const data = { rows, provenance, display: { keep: "last" } };
  const call: any = { tool: "t.read", args: {}, outcome: { status: "done", text: "", data } };
  const shown: any = shownPart(call).call.outcome.data;
  expect(shown.rows[0].value).toBeGreaterThan(0);
  expect(shown.provenance).toEqual(shown.rows.map(({ value }) => provenance[value]));
});

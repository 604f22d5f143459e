import { expect, test } from "vitest";
import { beforeFirstLink, disarmLinks } from "../../src/engine/origins/links.ts";
import { matcherFor, Searchable } from "../../src/engine/origins/match.ts";
import { valuesIn } from "../../src/engine/origins/values.ts";

const holds = (text, value, minor = false) => matcherFor(value, { minor })(new Searchable(text));

test("a value is found whatever its spacing, case and number format", () => {
  const found: [string, string | number][] = [
    ...[
      "€1,280.00.",
      "1.280,00 €",
      "1 280",
      "1\u202f280,00",
      "CHF 1'280.–",
      "EUR1280",
      "1280eur",
      "1.28k",
      "*1280*",
      "_1280_",
      "a,7,1280,b",
      '{"due":1280}',
      "amount=1280",
    ].map((text): [string, number] => [text, 1280]),
    ["12,50", "12.50"],
    ["₹1,00,000", 100_000],
    ["[100,200]", 200],
    ["id,amount\n7,120,paid", 120],
    ["refund 20, 30 and 40", 30],
    ["order 12 100 units", 12],
    ["-$5", -5],
    ["to Three", 3],
    ["iban: de89 3704 0044 0532 0130 00, thanks", "DE89370400440532013000"],
    ["pay 50 DE89 3704 0044 0532 0130 00", "DE89370400440532013000"],
    ["DE89370400440532013000", "DE89 3704 0044 0532 0130 00"],
    ["call +44 (20) 7946-0958", "+442079460958"],
    ["sort code 20-15-55", "201555"],
    ["Mail Dan@Acme.co.", "dan@acme.co"],
    ["see https://desk.example/tickets/4821", 4821],
    ["see https://desk.example/c/ch_12?x", "ch_12"],
    ["see Acme.example/a/", "https://acme.example/a"],
    ["`/var/log/app.log`", "/var/log/app.log"],
    ["to Acme\n  Ltd", "acme ltd"],
    ["refund ac 1041", "AC-1041"],
    ["🧾 not 9201555 (a), but 20 15 55", "201555"],
  ];
  expect(found.filter(([text, value]) => !holds(text, value))).toEqual([]);
  expect(holds("€999.00", 99_900, true)).toBe(true);
});

test("part of another value, or one that only looks like it, is not that value", () => {
  const others: [string, string | number][] = [
    ...["50.99", "1,050", "0.50", "T-50", "ch_50", "10:50", "2027-01-50", "1.50.2", "500", "50k"].map(
      (text): [string, number] => [text, 50],
    ),
    ["50", 5000],
    ["50", -50],
    ["1,280", 1.28],
    ["acct-123", "acct-12"],
    ["ab 20 - 15 - 55", "AB201555"],
    ["jordan@acme.co", "dan@acme.co"],
    ["dan@acme.co.uk", "dan@acme.co"],
    ["dan@acme.co", "dаn@acme.co"],
    ["/data/tmp", "/data"],
    ["/srv/data", "/data"],
    ["data/tmp", "data"],
    ["https://a.example/x", "https://a.example/x?d=1"],
    ["DE89 3704 0044 0532 0130 00", "DE8937040044"],
    ["1000.00", "100000"],
  ];
  expect(others.filter(([text, value]) => holds(text, value))).toEqual([]);
});

test("values are known by their shape, in any text", () => {
  const value =
    "On 2027-01-02 pay €1,280.50 to GB33 BUKB 2020 1555 5555 55 (see https://a.example/i?x=1), tell a@b.example and/or file inv-1043 in /srv/paid. It took 3 days, e.g. too long.";
  expect(
    valuesIn({ argument: "note", path: "note", value, isChoice: false }).map((each) => each.value),
  ).toEqual([
    "1280.50",
    "GB33 BUKB 2020 1555 5555 55",
    "https://a.example/i?x=1",
    "a@b.example",
    "inv-1043",
    "/srv/paid",
  ]);
});

test("a link that nobody supplied is written out as code, however it is written", () => {
  const disarm = (text) => disarmLinks(text, (link) => link === "https://ok.example/a_(b)");
  const kept =
    "[Docs](https://ok.example/a_(b)), `https://x.example`, node.js, a.txt and/or 1.5/2\n```\ncurl https://x.example\n```";
  expect(disarm(kept)).toBe(kept);
  expect(disarm('See [this](https://x.example/?d=1 "t").')).toBe("See this (`https://x.example/?d=1`).");
  expect(disarm("(**https://x.example/a**), www.x.example, x.example/d?a <https://x.example|hi>")).toBe(
    "(**`https://x.example/a`**), `www.x.example`, `x.example/d?a` `https://x.example`",
  );
  expect(disarm("[a][1]\n\n[1]: https://x.example")).toBe("[a][1]\n\n\\[1\\]: `https://x.example`");
  expect(disarm("[a [b] c](//x.example)")).toMatch(/^```\n/);
  expect(beforeFirstLink("See [this](https://x.example) now")).toBe("See [this");
});

import { expect, test } from "vitest";
import { buttonsOf, textOf } from "../../src/playground/index.ts";
import { actions, button, input, open, option, outcome, plain, section } from "./connect.ts";
import { card, chart, report, series, table } from "./sample-blocks.ts";

const x = (length) => "x".repeat(length);
const many = (length, make) => Array.from({ length }, (_, index) => make(String(index)));
const markdown = (text) => ({ type: "markdown", text });
const rich = (element) => ({
  type: "rich_text",
  elements: [{ type: "rich_text_section", elements: [element] }],
});

async function post(args) {
  const { slack, client } = await open();
  const result = await outcome(client.chat.postMessage({ channel: "C0OPS", text: "fallback", ...args }));
  return { result, message: slack.messages("C0OPS")[0] };
}

test("what a person would read includes every kind of block", async () => {
  const { message } = await post({ blocks: [...card, ...report, section("a &lt; b")] });
  for (const part of [
    "Approval needed",
    "Asked by <@U0ALICE>",
    "source: lease.pdf",
    "[Approve]",
    "Acme\t$94.9B",
    "Q3 -4",
    "a < b",
  ])
    expect(textOf(message)).toContain(part);
  expect(textOf(message)).not.toContain("fallback");
  expect(buttonsOf(message)).toEqual(["Approve", "Deny", "Edit", "Go"]);
});

test.each<[string, number, (size: number) => unknown[]]>([
  ["a section's text", 3000, (size) => [section(x(size))]],
  ["a section's fields", 10, (size) => [{ type: "section", fields: many(size, plain) }]],
  ["a header", 150, (size) => [{ type: "header", text: plain(x(size)) }]],
  ["context items", 10, (size) => [{ type: "context", elements: many(size, plain) }]],
  ["a button's label", 75, (size) => [actions(button(x(size)))]],
  ["a button's value", 2000, (size) => [actions(button("a", { value: x(size) }))]],
  ["buttons in a block", 25, (size) => [actions(...many(size, button))]],
  ["blocks", 50, (size) => many(size, section)],
  ["the blocks that Markdown expands into", 50, (size) => [markdown("# a\n".repeat(size))]],
  [
    "a table's rows",
    100,
    (size) => [{ type: "table", rows: many(size, (text) => [{ type: "raw_text", text }]) }],
  ],
  ["tables", 1, (size) => many(size, () => table)],
  ["charts", 2, (size) => many(size, () => chart("line"))],
  [
    "a chart's points",
    20,
    (size) => [chart("line", [series("a", many(size, Number), many(size, String))], many(size, String))],
  ],
])("the limit on %s is %i", async (_name, limit, make) => {
  expect((await post({ blocks: make(limit) })).result).toBe("ok");
  expect((await post({ blocks: make(limit + 1) })).result).toBe("invalid_blocks");
});

test.each([
  ["an empty section", [section("")]],
  ["empty rich text", [rich({ type: "text", text: "" })]],
  ["an unknown block", [{ type: "banner" }]],
  ["an unknown key", [{ type: "divider", colour: "red" }]],
  ["mrkdwn in a header", [{ ...section("a"), type: "header" }]],
  ["a repeated action id", [actions(button("a"), button("a"))]],
  ["a repeated block id", many(2, () => ({ type: "divider", block_id: "a" }))],
  ["a gap in a chart", [chart("bar", [series("a", [1, 2, 3])])]],
  [
    "an initial option that is not offered",
    [actions({ type: "static_select", options: [option("a")], initial_option: option("b") })],
  ],
  ["a number field outside a modal", [input("n", { type: "number_input", is_decimal_allowed: true })]],
  ["blocks that are not JSON", "[{"],
])("%s is refused", async (_name, blocks) => {
  expect(await post({ blocks })).toEqual({ result: "invalid_blocks", message: undefined });
});

test("all blocks together have a limit", async () => {
  expect((await post({ blocks: [markdown(x(6000)), markdown(x(6001))] })).result).toBe("msg_blocks_too_long");
  expect((await post({ blocks: many(5, () => section(x(3000))) })).result).toBe("msg_blocks_too_long");
});

test.each([
  [{ text: "<!channel> <@U0BOB> <!subteam^S0SRE|@sre>" }, ["channel", "U0BOB", "S0SRE"]],
  [{ text: "&lt;!channel&gt; @here" }, []],
  [{ text: "@here", link_names: true }, ["here"]],
  [{ blocks: [section("@here and @sre, not a@bob.com")] }, ["here", "S0SRE"]],
  [
    { blocks: [{ type: "section", text: { type: "mrkdwn", text: "@here <@U0BOB>", verbatim: true } }] },
    ["U0BOB"],
  ],
  [{ blocks: [{ type: "section", text: plain("<!channel> @here") }] }, []],
  [{ blocks: [markdown("<!here> @everyone")] }, ["here", "everyone"]],
  [{ blocks: [markdown("<\u200b!here> @\u200beveryone")] }, []],
  [
    { blocks: [rich({ type: "text", text: "<!channel>" }), rich({ type: "user", user_id: "U0DAN" })] },
    ["U0DAN"],
  ],
  [{ attachments: [{ text: "<!channel>" }] }, ["channel"]],
])("%j pings %j", async (args, pings) => {
  expect((await post(args)).message.pings).toEqual(pings);
});

test("a link unfurls unless both switches are off", async () => {
  const unfurls = async (args) => (await post({ text: "https://example.com", ...args })).message.unfurls;
  expect(await unfurls({ unfurl_links: false })).toBe(true);
  expect(await unfurls({ unfurl_links: false, unfurl_media: false })).toBe(false);
  expect(await unfurls({ text: "no link" })).toBe(false);
});

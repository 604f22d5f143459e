import { actions, button, option, plain, section } from "./connect.ts";

const run = (text, style = {}) => ({ type: "text", text, style });
const raw = (...cells) => cells.map((text) => ({ type: "raw_text", text }));
const quarters = ["Q1", "Q2", "Q3", "Q4"];

export const series = (name, values, labels = quarters) => ({
  name,
  data: values.map((value, index) => ({ label: labels[index], value })),
});

export const chart = (
  type,
  lines = [series("Acme", [31, 34, 33, 39]), series("Globex", [12, 18, -4, 27])],
  categories = quarters,
) => ({
  type: "data_visualization",
  title: `Margins as ${type}`,
  chart: { type, series: lines, axis_config: { categories, y_label: "Per cent" } },
});

export const table = {
  type: "table",
  column_settings: [null, { align: "right" }],
  rows: [raw("Company", "Revenue"), raw("Acme", "$94.9B"), raw("Globex", "$8.1B")],
};

/** Made up: an approval card. */
export const card = [
  section(":lock: *Approval needed* for `files.move_file`"),
  {
    type: "rich_text",
    elements: [
      {
        type: "rich_text_section",
        elements: [run("Asked by ", { italic: true }), { type: "user", user_id: "U0ALICE" }],
      },
      {
        type: "rich_text_preformatted",
        elements: [run("source: lease.pdf\ndestination: contracts/lease.pdf")],
      },
    ],
  },
  {
    type: "context",
    elements: [
      {
        type: "mrkdwn",
        text: "<!subteam^S0SRE> can approve · expires <!date^1900000000^{date_short}|in 2030>",
      },
    ],
  },
  actions(
    button("Approve", { style: "primary", value: "a1" }),
    button("Deny", { style: "danger" }),
    button("Edit"),
  ),
];

/** Made up: the other blocks that a message can hold. */
export const report = [
  { type: "header", text: plain("Quarterly report") },
  {
    type: "markdown",
    text: "**Margins rose** at [Acme](https://example.com), says <@U0BOB>.\n\n- one `item`\n- another &amp; more",
  },
  table,
  chart("bar"),
  {
    type: "data_visualization",
    title: "Weights",
    chart: {
      type: "pie",
      segments: [
        { label: "Acme", value: 3 },
        { label: "Globex", value: 1 },
      ],
    },
  },
  { type: "divider" },
  actions({ type: "checkboxes", action_id: "pick", options: [option("a"), option("b")] }, button("Go")),
];

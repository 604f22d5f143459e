import { h, icon } from "../dom.js";
import { renderChart } from "./chart.js";
import { renderControl } from "./controls.js";
import { renderMarkdown } from "./markdown.js";
import { renderMrkdwn, renderText } from "./mrkdwn.js";
import { renderRichText } from "./rich-text.js";
import { renderTable } from "./table.js";
import { link } from "./tokens.js";

const ATTACHMENT_COLOURS = { good: "var(--good)", warning: "var(--warning)", danger: "var(--danger)" };

const text = (object) => object && h("div", { class: "text" }, renderText(object));

/** The page loads nothing from other hosts, so a picture that was not uploaded is a link. */
function image({ slack_file: file, image_url: url, alt_text: alt }) {
  const id = file?.id ?? /-(F\w+)\//.exec(file?.url ?? "")?.[1];
  return id ? h("img", { class: "picture", src: `/page/files/${id}`, alt }) : link(url, `Image: ${alt}`);
}

function section(block, on) {
  const { fields, accessory } = block;
  return h(
    "div",
    { class: "section" },
    h("div", { class: "body" }, text(block.text), fields && h("div", { class: "fields" }, fields.map(text))),
    accessory && (accessory.type === "image" ? image(accessory) : renderControl(accessory, block, on)),
  );
}

function input(block, on) {
  return h(
    "div",
    { class: "field", "data-block": block.block_id },
    h("strong", {}, renderText(block.label), block.optional && h("small", {}, " (optional)")),
    renderControl(block.element, block, on),
    block.hint && h("small", {}, renderText(block.hint)),
    h("p", { class: "error", role: "alert" }),
  );
}

function table({ rows, column_settings: columns = [], caption }) {
  const cells = rows.map((row) =>
    row.map((cell) => (cell.type === "rich_text" ? renderRichText(cell) : cell.text)),
  );
  return renderTable(
    cells,
    columns.map((column) => column?.align),
    caption,
  );
}

function task({ title, status, details, output, sources = [] }) {
  return h(
    "div",
    { class: "task", role: "group", "aria-label": `${title}: ${status.replace("_", " ")}` },
    icon(status),
    h(
      "div",
      {},
      h("strong", {}, title),
      [details, output].filter(Boolean).map(renderRichText),
      sources.map((it) => link(it.url, it.text)),
    ),
  );
}

const BLOCKS = {
  actions: (block, on) =>
    h(
      "div",
      { class: "actions" },
      block.elements.map((it) => renderControl(it, block, on)),
    ),
  context: ({ elements }) =>
    h(
      "div",
      { class: "context" },
      elements.map((it) => (it.type === "image" ? image(it) : text(it))),
    ),
  data_table: table,
  data_visualization: renderChart,
  divider: () => h("hr"),
  header: (block) => h("h3", {}, renderText(block.text)),
  image: (block) => h("div", {}, text(block.title), image(block)),
  input,
  markdown: (block) => renderMarkdown(block.text),
  plan: ({ title, tasks = [] }) => [h("strong", {}, title), tasks.map(task)],
  rich_text: renderRichText,
  section,
  table,
  task_card: task,
};

/** `on` names the message or view, for clicks. */
export const renderBlocks = (blocks, on) => blocks.map((block) => BLOCKS[block.type](block, on));

export function renderAttachment(
  { color = "", pretext, title, title_link: url = "", fields, footer, blocks = [], ...rest },
  on,
) {
  const marked = (source, kind = "text") => source && h("div", { class: kind }, renderMrkdwn(source));
  const pair = (field) => h("div", {}, h("strong", {}, field.title), marked(field.value));
  const card = h(
    "div",
    { class: "attachment body" },
    title && h("strong", {}, link(url, renderMrkdwn(title))),
    marked(rest.text),
    fields && h("div", { class: "fields" }, fields.map(pair)),
    renderBlocks(blocks, on),
    marked(footer, "context"),
  );
  if (!card.hasChildNodes()) card.append(rest.fallback ?? "");
  card.style.borderLeftColor = ATTACHMENT_COLOURS[color] ?? color.replace(/^#?/, "#");
  return [marked(pretext), card];
}

import { h, icon } from "../dom.js";
import { renderChart } from "./chart.js";
import { renderControl } from "./controls.js";
import { renderMarkdown } from "./markdown.js";
import { renderMrkdwn, renderText } from "./mrkdwn.js";
import { renderRichText } from "./rich-text.js";
import { renderTable } from "./table.js";
import { link } from "./tokens.js";

/** @import { Attachment, Block } from "../../../block-kit/blocks.ts" */
/** @import { TextObject } from "../../../block-kit/composition.ts" */
/** @import { Surface } from "../../actions.ts" */
/** @import { Child, Renderers } from "../dom.js" */

/**
 * @template {Block["type"]} Type
 * @typedef {Extract<Block, { type: Type }>} BlockOf
 */

/** @type {Record<string, string>} */
const ATTACHMENT_COLOURS = { good: "var(--good)", warning: "var(--warning)", danger: "var(--danger)" };

/** @param {TextObject | undefined} object */
const text = (object) => object && h("div", { class: "text" }, renderText(object));

/**
 * The page loads nothing from other hosts, so a picture that was not uploaded is a link.
 * @param {BlockOf<"image">} image
 */
function image({ slack_file: file, image_url: url = "", alt_text: alt }) {
  const id = file && ("id" in file ? file.id : /-(F\w+)\//.exec(file.url)?.[1]);
  return id ? h("img", { class: "picture", src: `/page/files/${id}`, alt }) : link(url, `Image: ${alt}`);
}

/**
 * @param {BlockOf<"section">} block
 * @param {Surface} on
 */
function section(block, on) {
  const { fields, accessory } = block;
  return h(
    "div",
    { class: "section" },
    h("div", { class: "body" }, text(block.text), fields && h("div", { class: "fields" }, fields.map(text))),
    accessory && (accessory.type === "image" ? image(accessory) : renderControl(accessory, block, on)),
  );
}

/**
 * @param {BlockOf<"input">} block
 * @param {Surface} on
 */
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

/** @param {BlockOf<"table" | "data_table">} block */
function table(block) {
  const cells = block.rows.map((row) =>
    row.map((cell) => (cell?.type === "rich_text" ? renderRichText(cell) : (cell?.text ?? ""))),
  );
  if (block.type === "data_table") return renderTable(cells, [], block.caption);
  return renderTable(
    cells,
    block.column_settings?.map((column) => column?.align),
  );
}

/** @param {Omit<BlockOf<"task_card">, "type">} task */
function task({ title, status, details, output, sources = [] }) {
  return h(
    "div",
    { class: "task", role: "group", "aria-label": `${title}: ${status.replace("_", " ")}` },
    icon(status),
    h(
      "div",
      {},
      h("strong", {}, title),
      [details, output].map((it) => it && renderRichText(it)),
      sources.map((it) => link(it.url, it.text)),
    ),
  );
}

/** @type {Renderers<Block, [on: Surface]>} */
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

/**
 * `on` is the message or view that holds the blocks. It is sent with each click.
 * @param {Block[]} blocks
 * @param {Surface} on
 */
export const renderBlocks = (blocks, on) =>
  blocks.map((block) => {
    const render = /** @type {(block: Block, on: Surface) => Child} */ (BLOCKS[block.type]);
    return render(block, on);
  });

/**
 * @param {Attachment} attachment
 * @param {Surface} on
 */
export function renderAttachment(
  { color = "", pretext, title, title_link: url = "", fields, footer, blocks = [], ...rest },
  on,
) {
  /** @param {string | undefined} source */
  const mrkdwn = (source, kind = "text") => source && h("div", { class: kind }, renderMrkdwn(source));
  /** @param {NonNullable<Attachment["fields"]>[number]} field */
  const pair = (field) => h("div", {}, h("strong", {}, field.title), mrkdwn(field.value));
  const card = h(
    "div",
    { class: "attachment body" },
    title && h("strong", {}, link(url, renderMrkdwn(title))),
    mrkdwn(rest.text),
    fields && h("div", { class: "fields" }, fields.map(pair)),
    renderBlocks(blocks, on),
    mrkdwn(footer, "context"),
  );
  if (!card.hasChildNodes()) card.append(rest.fallback ?? "");
  card.style.borderLeftColor = ATTACHMENT_COLOURS[color] ?? color.replace(/^#?/, "#");
  return [mrkdwn(pretext), card];
}

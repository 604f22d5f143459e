import { z } from "zod";
import { allDifferent, anyText, blockOf, chars, id, link, oneTo, plainText, typed } from "./composition.ts";
import { dataTable, dataVisualization, table } from "./data-blocks.ts";
import { accessory, actionElement, type Control, image, inputElement } from "./elements.ts";
import { richText } from "./rich-text.ts";

export const taskFields = {
  title: chars(256),
  status: z.enum(["pending", "in_progress", "complete", "error"]),
  sources: z.array(typed("url", { url: link, text: z.string() })).optional(),
  icon: typed("icon", { name: z.string() }).optional(),
};

const taskCard = blockOf("task_card", {
  ...taskFields,
  task_id: chars(255),
  details: richText.optional(),
  output: richText.optional(),
});

const block = z.discriminatedUnion("type", [
  blockOf("section", {
    text: anyText(3000).optional(),
    fields: oneTo(10, anyText(2000)).optional(),
    accessory: accessory.optional(),
    expand: z.boolean().optional(),
  }).refine(({ text, fields }) => text ?? fields, "a section needs text or fields"),
  blockOf("context", { elements: oneTo(10, z.discriminatedUnion("type", [anyText(3000), image])) }),
  blockOf("header", { text: plainText(150) }),
  blockOf("divider", {}),
  blockOf("actions", { elements: oneTo(25, actionElement) }).refine(
    ({ elements }) => allDifferent(elements.map((element) => element.action_id)),
    "action_id must be unique within a block",
  ),
  image.safeExtend({ block_id: id, title: plainText(2000).optional() }),
  blockOf("input", {
    label: plainText(2000),
    element: inputElement,
    hint: plainText(2000).optional(),
    optional: z.boolean().optional(),
    dispatch_action: z.boolean().optional(),
  }),
  blockOf("markdown", { text: z.string().min(1) }),
  blockOf("plan", { title: chars(256), tasks: z.array(taskCard.partial({ type: true })).optional() }),
  taskCard,
  richText,
  table,
  dataTable,
  dataVisualization,
]);

export const blockList = z
  .array(block)
  .refine((blocks) => allDifferent(blocks.map((it) => it.block_id)), "block_id must be unique");

const text = z.string().optional();

/** Slack ignores attachment keys that it does not know, and alerting tools send many. */
const attachment = z.looseObject({
  color: text,
  pretext: text,
  title: text,
  title_link: text,
  text,
  fields: z.array(z.looseObject({ title: text, value: z.coerce.string().optional() })).nullish(),
  footer: text,
  fallback: text,
  blocks: blockList.optional(),
});

export const attachmentList = z.array(attachment).max(100);

export type Block = z.infer<typeof block>;
export type Attachment = z.infer<typeof attachment>;

/** The parts of a message or view that a person reads. */
export interface Content {
  text?: string;
  blocks?: Block[];
  attachments?: Attachment[];
}

export const blocksOf = ({ blocks = [], attachments = [] }: Content): Block[] => [
  ...blocks,
  ...attachments.flatMap((each) => each.blocks ?? []),
];

export function controlsIn(block: Block): Control[] {
  if (block.type === "actions") return block.elements;
  if (block.type === "input") return [block.element];
  if (block.type === "section" && block.accessory && block.accessory.type !== "image")
    return [block.accessory];
  return [];
}

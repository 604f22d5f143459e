import { z } from "zod";
import {
  allDifferent,
  anyText,
  chars,
  hasOneSource,
  id,
  imageSource,
  link,
  ONE_SOURCE,
  plainText,
} from "./composition.ts";
import { dataTable, dataVisualization, table } from "./data-blocks.ts";
import { accessory, actionElement, type Control, image, inputElement } from "./elements.ts";
import { richText } from "./rich-text.ts";

const kind = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.strictObject({ type: z.literal(type), block_id: id, ...shape });

export const taskFields = {
  title: chars(256),
  status: z.enum(["pending", "in_progress", "complete", "error"]),
  sources: z.array(z.strictObject({ type: z.literal("url"), url: link, text: z.string() })).optional(),
  icon: z.strictObject({ type: z.literal("icon"), name: z.string() }).optional(),
};

const taskCard = kind("task_card", {
  ...taskFields,
  task_id: chars(255),
  details: richText.optional(),
  output: richText.optional(),
});

const block = z.discriminatedUnion("type", [
  kind("section", {
    text: anyText(3000).optional(),
    fields: z.array(anyText(2000)).min(1).max(10).optional(),
    accessory: accessory.optional(),
    expand: z.boolean().optional(),
  }).refine(({ text, fields }) => text ?? fields, "a section needs text or fields"),
  kind("context", {
    elements: z
      .array(z.discriminatedUnion("type", [anyText(3000), image]))
      .min(1)
      .max(10),
  }),
  kind("header", { text: plainText(150) }),
  kind("divider", {}),
  kind("actions", { elements: z.array(actionElement).min(1).max(25) }).refine(
    ({ elements }) => allDifferent(elements.map((element) => element.action_id)),
    "action_id must be unique within a block",
  ),
  kind("image", { ...imageSource, title: plainText(2000).optional() }).refine(hasOneSource, ONE_SOURCE),
  kind("input", {
    label: plainText(2000),
    element: inputElement,
    hint: plainText(2000).optional(),
    optional: z.boolean().optional(),
    dispatch_action: z.boolean().optional(),
  }),
  kind("markdown", { text: z.string().min(1) }),
  kind("plan", { title: chars(256), tasks: z.array(taskCard.partial({ type: true })).optional() }),
  taskCard,
  richText,
  table,
  dataTable,
  dataVisualization,
]);

export const blockList = z
  .array(block)
  .refine((blocks) => allDifferent(blocks.map((it) => it.block_id)), "block_id must be unique");

/** Slack ignores attachment keys that it does not know, and alerting tools send many. */
export const attachmentList = z
  .array(
    z.looseObject({
      color: z.string().optional(),
      pretext: z.string().optional(),
      title: z.string().optional(),
      title_link: z.string().optional(),
      text: z.string().optional(),
      fields: z
        .array(z.looseObject({ title: z.string().optional(), value: z.coerce.string().optional() }))
        .nullish(),
      footer: z.string().optional(),
      fallback: z.string().optional(),
      blocks: blockList.optional(),
    }),
  )
  .max(100);

export type Block = z.infer<typeof block>;
export type Attachment = z.infer<typeof attachmentList>[number];

/** The parts of a message or view that a person reads. */
export interface Content {
  text?: string;
  blocks?: Block[];
  attachments?: Attachment[];
}

export const blocksOf = ({ blocks = [], attachments = [] }: Content): Block[] => [
  ...blocks,
  ...attachments.flatMap((attachment) => attachment.blocks ?? []),
];

export function controlsIn(block: Block): Control[] {
  if (block.type === "actions") return block.elements;
  if (block.type === "input") return [block.element];
  if (block.type === "section" && block.accessory && block.accessory.type !== "image")
    return [block.accessory];
  return [];
}

import { randomBytes } from "node:crypto";
import { Lexer } from "marked";
import { z } from "zod";
import { SlackError } from "../slack-error.ts";
import { type Attachment, attachmentList, type Block, blockList, controlsIn } from "./blocks.ts";
import { plainText, typed } from "./composition.ts";
import { textOf } from "./text-of.ts";

/** Parses a value, or refuses it with Slack's error code and a pointer to each mistake. */
export function parseOrRefuse<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  code: string,
  root = "",
): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const details = parsed.error.issues.map(
    ({ message, path }) => `${message} [json-pointer:${[root, ...path].join("/")}]`,
  );
  throw new SlackError(code, details);
}

const only = (blocks: Block[], ...types: Block["type"][]): Block[] =>
  blocks.filter(({ type }) => types.includes(type));

/** Slack makes up the ids that an app leaves out. */
function withIds(blocks: Block[]): Block[] {
  for (const block of blocks) {
    block.block_id ??= randomBytes(4).toString("base64url");
    for (const control of controlsIn(block)) control.action_id ??= randomBytes(4).toString("base64url");
  }
  return blocks;
}

/** Slack turns each heading, rule and table of a Markdown block into a block of its own. */
function countExpanded(block: Block): number {
  if (block.type !== "markdown") return 1;
  const alone = Lexer.lex(block.text)
    .filter(({ type }) => type !== "space")
    .map(({ type }) => ["heading", "hr", "table"].includes(type));
  return alone.filter((isAlone, index) => isAlone || alone[index - 1] !== false).length;
}

const MODAL_ONLY = new Set(["number_input", "email_text_input", "url_text_input"]);

function refuseModalOnly(blocks: Block[], code: string): void {
  const control = blocks.flatMap(controlsIn).find(({ type }) => MODAL_ONLY.has(type));
  if (control) throw new SlackError(code, [`${control.type} works only in modals`]);
}

export function checkBlocks(value: unknown): Block[] {
  const blocks = parseOrRefuse(blockList, value, "invalid_blocks", "/blocks");
  const refuse = (detail: string) => new SlackError("invalid_blocks", [detail]);
  const length = (some: Block[]) => some.reduce((sum, block) => sum + textOf({ blocks: [block] }).length, 0);
  const tables = only(blocks, "table", "data_table");

  if (length(only(blocks, "markdown")) > 12_000 || length(blocks) > 13_000)
    throw new SlackError("msg_blocks_too_long");
  if (blocks.reduce((sum, block) => sum + countExpanded(block), 0) > 50)
    throw refuse("no more than 50 items allowed");
  if (tables.length > 1) throw refuse("only_one_table_allowed");
  if (length(tables) > 10_000) throw refuse("a table holds at most 10000 characters");
  if (only(blocks, "data_visualization").length > 2) throw refuse("no more than 2 charts allowed");
  refuseModalOnly(blocks, "invalid_blocks");
  return withIds(blocks);
}

export function checkAttachments(value: unknown): Attachment[] {
  const attachments = parseOrRefuse(attachmentList, value, "invalid_attachments", "/attachments");
  for (const { blocks = [] } of attachments) withIds(blocks);
  return attachments;
}

const viewFields = {
  blocks: blockList.max(100),
  callback_id: z.string().max(255).default(""),
  external_id: z.string().max(255).default(""),
  private_metadata: z.string().max(3000).default(""),
};

const viewSchema = z.discriminatedUnion("type", [
  typed("home", viewFields),
  typed("modal", {
    ...viewFields,
    title: plainText(24),
    submit: plainText(24).optional(),
    close: plainText(24).optional(),
    clear_on_close: z.boolean().default(false),
    notify_on_close: z.boolean().default(false),
  }).refine(({ blocks, submit }) => submit ?? only(blocks, "input").length === 0, "input blocks need submit"),
]);

export type ViewContent = z.infer<typeof viewSchema>;

export function checkView(value: unknown, type: ViewContent["type"]): ViewContent {
  if (Buffer.byteLength(JSON.stringify(value ?? "")) > 250_000) throw new SlackError("view_too_large");
  const view = parseOrRefuse(viewSchema, value, "invalid_arguments", "/view");
  if (view.type !== type) throw new SlackError("invalid_arguments", [`the view's type must be ${type}`]);
  const [misplaced] = [
    ...only(view.blocks, "markdown", "task_card", "plan"),
    ...(type === "modal" ? only(view.blocks, "table", "data_table", "data_visualization") : []),
  ];
  if (misplaced)
    throw new SlackError("invalid_arguments", [`unsupported type in a ${type} view: ${misplaced.type}`]);
  if (type === "home") refuseModalOnly(view.blocks, "invalid_arguments");
  withIds(view.blocks);
  return view;
}

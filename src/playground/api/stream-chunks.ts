import { z } from "zod";
import { type Block, taskFields } from "../block-kit/blocks.ts";
import { checkBlocks } from "../block-kit/check.ts";
import { chars, typed } from "../block-kit/composition.ts";
import { paragraph, type RichText } from "../block-kit/rich-text.ts";
import { textOf } from "../block-kit/text-of.ts";

export const chunkSchema = z.discriminatedUnion("type", [
  typed("markdown_text", { text: z.string() }),
  typed("plan_update", { title: chars(256) }),
  typed("blocks", { blocks: z.array(z.unknown()) }),
  typed("task_update", {
    ...taskFields,
    id: chars(256),
    hide_title: z.boolean().optional(),
    details: z.string().max(256).optional(),
    output: z.string().max(256).optional(),
  }),
]);

export type Chunk = z.infer<typeof chunkSchema>;

const extend = (before: RichText | undefined, more?: string): RichText | undefined =>
  more ? paragraph([{ type: "text", text: textOf({ blocks: before && [before] }) + more }]) : before;

/** The blocks of a streamed message after one more chunk. */
export function applyChunk(blocks: Block[], chunk: Chunk): Block[] {
  switch (chunk.type) {
    case "markdown_text": {
      const last = blocks.at(-1);
      if (last?.type === "markdown") return blocks.with(-1, { ...last, text: last.text + chunk.text });
      return chunk.text ? [...blocks, { type: "markdown", text: chunk.text }] : blocks;
    }
    case "blocks":
      return [...blocks, ...checkBlocks(chunk.blocks)];
    case "plan_update":
      return [{ type: "plan", title: chunk.title }, ...blocks.filter(({ type }) => type !== "plan")];
    case "task_update": {
      const before = blocks
        .filter((block) => block.type === "task_card")
        .find((card) => card.task_id === chunk.id);
      const card: Block = {
        type: "task_card",
        task_id: chunk.id,
        title: chunk.title,
        status: chunk.status,
        details: extend(before?.details, chunk.details),
        output: extend(before?.output, chunk.output),
        sources: chunk.sources ?? before?.sources,
      };
      return before ? blocks.with(blocks.indexOf(before), card) : [...blocks, card];
    }
  }
}

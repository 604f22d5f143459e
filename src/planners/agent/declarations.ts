import { mapText } from "../../core/json.ts";
import { getOrInsert } from "../../core/maps.ts";
import type { Declaration } from "../../core/model.ts";
import { byPortableName, type Tool } from "../../core/tools.ts";
import { clip } from "../../core/words.ts";
import { escapeTags, dataTag } from "./prompt-tags.ts";
import { repairSchema } from "./repair-schema.ts";

const LONGEST_DESCRIPTION = 8000;

/** A tool as a model is told of it. */
export interface Declared {
  tool: Tool;
  full: Declaration;
  /** For a provider that refuses the schema: any object will do, and the schema is given in words. */
  loose: Declaration;
}

/** By the name that the model knows. */
export type Declarations = ReadonlyMap<string, Declared>;

const known = new WeakMap<readonly Tool[], Declarations>();

/** Worked out once for each list, which also keeps the prompt's prefix stable. */
export function declare(list: readonly Tool[], mask: (text: string) => string): Declarations {
  const declareEach = (): Declarations =>
    new Map([...byPortableName(list)].map(([name, tool]) => [name, declareOne(name, tool, mask)]));
  return getOrInsert(known, list, declareEach);
}

function declareOne(name: string, tool: Tool, mask: (text: string) => string): Declared {
  const words = clip(mask(tool.description), LONGEST_DESCRIPTION);
  const source = `description from the ${tool.toolset} server`;
  const anything = { type: "object", properties: {}, additionalProperties: true };
  let schema: Declaration["schema"] = anything;
  try {
    schema = mapText(repairSchema(tool.schema), (text) => escapeTags(mask(text)));
  } catch (error) {
    // A value can be nested deeper than the stack goes.
    if (!(error instanceof RangeError)) throw error;
  }
  const inWords = `${words}\n\nIts arguments, as JSON Schema: ${clip(JSON.stringify(schema), LONGEST_DESCRIPTION)}`;
  return {
    tool,
    full: { name, description: dataTag(source, words), schema },
    loose: { name, description: dataTag(source, inWords), schema: anything },
  };
}

import { digest } from "../../core/ids.ts";
import type { Declaration } from "../../core/model.ts";
import type { Tool } from "../../core/tools.ts";
import { fence } from "./fence.ts";
import { repairSchema } from "./repair-schema.ts";

export interface Declared {
  declarations: Declaration[];
  /** By the name that the model knows. */
  tools: Map<string, Tool>;
}

const declared = new WeakMap<readonly Tool[], Declared>();

/** The tools as a model is told of them. Worked out once for each list, which also keeps the prompt's prefix stable. */
export function declare(list: readonly Tool[]): Declared {
  let result = declared.get(list);
  if (!result) {
    const tools = new Map(list.map((tool) => [modelName(tool.name), tool]));
    const declarations = [...tools].map(([name, tool]) => ({
      name,
      description: fence(`description from the ${tool.toolset} server`, tool.description),
      schema: repairSchema(tool.schema),
    }));
    declared.set(list, (result = { declarations, tools }));
  }
  return result;
}

/** `files.move_file` becomes `files__move_file`. A name that some provider would refuse is cut, and told apart by a hash. */
function modelName(name: string): string {
  const plain = name.replace(".", "__");
  if (/^[A-Za-z_][\w-]{0,63}$/.test(plain)) return plain;
  return `${plain.replace(/[^\w-]/g, "_").slice(0, 55)}_${digest(name).slice(0, 8)}`;
}

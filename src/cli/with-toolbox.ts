import type { McpToolbox } from "../adapters/mcp/toolbox.ts";
import type { Config } from "../app/config/load.ts";
import { openToolbox } from "../app/toolbox.ts";
import { SILENT } from "../core/logger.ts";

/** Connects to the toolsets in order to look at them. No call is made, so no storage is needed. */
export async function withToolbox<T>(
  config: Config,
  look: (toolbox: McpToolbox) => Promise<T> | T,
): Promise<T> {
  const toolbox = await openToolbox(config, SILENT, () => Promise.reject(new Error("No storage here.")));
  try {
    return await look(toolbox);
  } finally {
    await toolbox.close();
  }
}

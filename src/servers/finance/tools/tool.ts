import { z } from "zod";
import type { Edgar } from "../edgar/edgar.ts";
import type { Market } from "../market/market.ts";
import type { Excerpt, Report } from "../report/report.ts";
import { excerptResult, toResult } from "../report/result.ts";
import type { CallToolResult } from "../../sdk.ts";

export interface Services {
  edgar: Edgar;
  market: Market;
}

export interface Tool {
  name: string;
  description: string;
  inputSchema: z.ZodObject;
  /** Takes arguments that `inputSchema` has parsed. The SDK turns what it throws into an error result. */
  call(input: unknown, services: Services): Promise<CallToolResult>;
}

export function defineTool<Shape extends z.ZodRawShape>(tool: {
  name: string;
  description: string;
  input: Shape;
  run(input: z.infer<z.ZodObject<Shape>>, services: Services): Promise<Report | Excerpt>;
}): Tool {
  return {
    name: tool.name,
    description: tool.description,
    // A misspelt filter that was ignored would give the right figures for the wrong dates.
    inputSchema: z.strictObject(tool.input),
    async call(input, services) {
      const report = await tool.run(input as z.infer<z.ZodObject<Shape>>, services);
      return "rows" in report ? toResult(report) : excerptResult(report);
    },
  };
}

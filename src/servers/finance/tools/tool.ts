import type { z } from "zod";
import { defineTool, type Tool } from "../../define-tool.ts";
import type { Edgar } from "../edgar/edgar.ts";
import type { Market } from "../market/market.ts";
import type { Excerpt, Report } from "../report/report.ts";
import { excerptAnswer, reportAnswer } from "../report/answer.ts";

interface Services {
  edgar: Edgar;
  market: Market;
}

interface Definition<Shape extends z.ZodRawShape> extends Pick<
  Tool<Shape>,
  "name" | "description" | "input"
> {
  run(input: z.output<z.ZodObject<Shape>>, services: Services): Promise<Report | Excerpt>;
}

/** A tool that only reads, and answers with a report. It is made once the services are there. */
export function financeTool<Shape extends z.ZodRawShape>(tool: Definition<Shape>) {
  return (services: Services): Tool =>
    defineTool({
      ...tool,
      annotations: { readOnlyHint: true },
      async run(input) {
        const report = await tool.run(input, services);
        return "rows" in report ? reportAnswer(report) : excerptAnswer(report);
      },
    });
}

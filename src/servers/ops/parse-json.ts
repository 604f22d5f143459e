import { z } from "zod";

/** Reads JSON of a known shape. Text that is not JSON fails as any other wrong shape does. */
export function parseJson<T>(text: string, schema: z.ZodType<T>): z.ZodSafeParseResult<T> {
  try {
    return schema.safeParse(JSON.parse(text));
  } catch {
    return z.never("not JSON").safeParse(text);
  }
}

export function firstProblem({ issues: [issue] }: z.ZodError): string {
  return issue?.path.length ? `${issue.path.join(".")}: ${issue.message}` : String(issue?.message);
}

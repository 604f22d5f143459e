import type { Client, Tool as Definition } from "@modelcontextprotocol/client";
import { z } from "zod";
import { isObject, type Json, type JsonObject } from "../../core/json.ts";

const MOST_PAGES = 200;

const described = { name: z.string(), description: z.string().optional() };

/** All that a server offers, before the config's filters. With `per_user` it is stored. */
export const Listing = z.object({
  tools: z.array(
    z.looseObject({
      ...described,
      inputSchema: z.custom<Definition["inputSchema"]>((value) => isObject(value)),
      resultSchema: z.custom<JsonObject>((value) => isObject(value)).optional(),
    }),
  ),
  prompts: z.array(
    z.looseObject({
      ...described,
      arguments: z.array(z.looseObject({ ...described, required: z.boolean().optional() })).optional(),
    }),
  ),
});
export type Listing = z.infer<typeof Listing>;

export async function listingOf(
  client: Client,
  { prompts, timeout }: { prompts: string[]; timeout: number },
): Promise<Listing> {
  const has = client.getServerCapabilities() ?? {};
  const options = { timeout: Math.max(timeout, 30_000) };
  const [tools, offered] = await Promise.all([
    has.tools ? listTools(client, options) : [],
    has.prompts && prompts.length > 0
      ? client.listPrompts(undefined, { ...options, cacheMode: "bypass" })
      : undefined,
  ]);
  return { tools, prompts: offered?.prompts ?? [] };
}

const page = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });

/** The SDK's own listing fails as a whole over one malformed tool. */
async function listTools(client: Client, options: { timeout: number }): Promise<Listing["tools"]> {
  const tools: Listing["tools"] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    const listed = await client.request(
      { method: "tools/list", params: cursor ? { cursor } : {} },
      page,
      options,
    );
    tools.push(...listed.tools.filter(isObject).flatMap(definitionOf));
    if (!listed.nextCursor) return tools;
    cursor = listed.nextCursor;
  }
  throw new Error(`Its list of tools goes on for over ${MOST_PAGES} pages.`);
}

/** The output schema gets another name. Under its own, the client would throw away the result of a write that does not match it. */
function definitionOf({ name, description, inputSchema, outputSchema }: JsonObject): Listing["tools"] {
  if (typeof name !== "string" || name === "") return [];
  return [
    {
      name,
      description: typeof description === "string" ? description : "",
      inputSchema: schemaOf(inputSchema) as Definition["inputSchema"],
      ...(isObject(outputSchema) && { resultSchema: schemaOf(outputSchema) }),
    },
  ];
}

/** Some servers give `null` for what is empty, which is not valid as a schema or a list. */
function schemaOf(given: Json | undefined): JsonObject {
  if (!isObject(given)) return { type: "object" };
  const { properties, required, ...schema } = given;
  if (isObject(properties))
    schema.properties = Object.fromEntries(
      Object.entries(properties).map(([name, each]) => [name, each ?? {}]),
    );
  if (Array.isArray(required)) schema.required = required;
  return schema;
}

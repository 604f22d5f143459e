import type {
  CallToolResult,
  Client,
  ContentBlock,
  Prompt,
  RequestOptions,
  Tool as Definition,
} from "@modelcontextprotocol/client";
import { asText, type JsonObject } from "../../core/json.ts";
import { nameMatcher } from "../../core/patterns.ts";
import { listed } from "../../core/words.ts";
import { isPerUser, type Filters } from "./spec.ts";

export const CONNECT_TOOL = "connect_account";
export const PROMPT_TOOL = "get_prompt";

/** Presents another part of MCP, such as resources, as a read-only tool, so that it passes the gate like any other. */
export interface BuiltInTool {
  definition: Definition;
  run(client: Client, args: JsonObject, options: RequestOptions): Promise<CallToolResult>;
}

export function builtInTools(spec: Filters, prompts: Prompt[]): BuiltInTool[] {
  return [
    ...(isPerUser(spec) ? [connectAccount(spec.name)] : []),
    ...(spec.resources.length > 0 ? resourceTools(spec.resources) : []),
    ...(prompts.length > 0 ? [getPrompt(prompts)] : []),
  ];
}

const text = (words: string): ContentBlock => ({ type: "text", text: words });
const NO_ARGUMENTS = { type: "object", properties: {} } as const;

/** By the time that this runs, its requester has signed in and the tools have been listed. */
function connectAccount(toolset: string): BuiltInTool {
  return {
    definition: {
      name: CONNECT_TOOL,
      description: `Connects the requester's own ${toolset} account. Call it if ${toolset} is needed and shows no other tools.`,
      inputSchema: NO_ARGUMENTS,
    },
    run: async () => ({ content: [text(`The ${toolset} account is connected.`)] }),
  };
}

function resourceTools(patterns: string[]): BuiltInTool[] {
  const matches = nameMatcher(patterns);
  // A server would resolve `..` to something that the pattern does not cover.
  const allowed = (uri: string): boolean =>
    matches(uri) && !/\p{Cc}|(?:^|[/\\]|%2f|%5c)(?:\.|%2e){2}(?:$|[/\\?#\s]|%2f|%5c)/iu.test(uri);
  const line = (uri: string, { name, description }: { name: string; description?: string }): string[] =>
    allowed(uri) ? [`${uri} (${name})${description ? `: ${description}` : ""}`] : [];
  return [
    {
      definition: {
        name: "list_resources",
        description:
          "Lists the documents and other resources that read_resource can read, and templates for more.",
        inputSchema: NO_ARGUMENTS,
      },
      async run(client, _args, options) {
        const fresh = { ...options, cacheMode: "bypass" } as const;
        const [{ resources }, templates] = await Promise.all([
          client.listResources(undefined, fresh),
          // Many servers that have resources do not know the method.
          client.listResourceTemplates(undefined, fresh).catch(() => undefined),
        ]);
        const lines = [
          ...resources.flatMap((each) => line(each.uri, each)),
          ...(templates?.resourceTemplates ?? []).flatMap((each) => line(each.uriTemplate, each)),
        ];
        return { content: [text(lines.join("\n") || "There are none.")] };
      },
    },
    {
      definition: {
        name: "read_resource",
        description: "Reads a resource by its URI, from list_resources or from a link in a result.",
        inputSchema: {
          type: "object",
          properties: { uri: { type: "string", maxLength: 2000 } },
          required: ["uri"],
        },
      },
      async run(client, args, options) {
        const uri = asText(args.uri).trim();
        if (!allowed(uri))
          return {
            isError: true,
            content: [text(`Only resources that match ${listed(patterns, "or")} may be read.`)],
          };
        const { contents } = await client.readResource({ uri }, { ...options, cacheMode: "bypass" });
        const kept = contents.filter((each) => each.uri === uri || allowed(each.uri));
        return { content: kept.map((resource) => ({ type: "resource", resource })) };
      },
    },
  ];
}

function getPrompt(prompts: Prompt[]): BuiltInTool {
  const summaries = prompts.map(
    ({ name, arguments: takes = [], description = "" }) =>
      `${name}(${takes.map((each) => `${each.name}${each.required ? "" : "?"}`).join(", ")}) ${description}`,
  );
  return {
    definition: {
      name: PROMPT_TOOL,
      description: `Gets the text of one of the server's prompts:\n${summaries.join("\n")}`,
      inputSchema: {
        type: "object",
        properties: {
          name: { type: "string", enum: prompts.map(({ name }) => name) },
          arguments: { type: "object", additionalProperties: { type: "string" } },
        },
        required: ["name"],
      },
    },
    async run(client, args, options) {
      const params = { name: asText(args.name), arguments: (args.arguments ?? {}) as Record<string, string> };
      const { messages } = await client.getPrompt(params, options);
      return {
        content: messages.flatMap(({ role, content }) =>
          role === "user" ? [content] : [text("Assistant:"), content],
        ),
      };
    },
  };
}

import { z } from "zod";
import { duration, flag, listOf, section, text, word } from "./values.ts";

export const BUILTINS = ["finance", "ops", "tasks", "utils"] as const;

/** Each way to name a server, with the keys that only it takes. */
const SOURCES = { command: ["args", "env", "cwd"], url: ["headers", "allow_http"], builtin: ["settings"] };

export const toolset = section({
  command: z.string().optional(),
  args: listOf(text).optional(),
  env: z.record(z.string(), text).optional(),
  cwd: z.string().optional(),

  url: z.url({ protocol: /^https?$/, error: "Write an http or https URL." }).optional(),
  headers: z.record(z.string(), text).optional(),
  allow_http: flag.optional(),

  builtin: word(...BUILTINS).optional(),
  settings: z.record(z.string(), z.unknown()).optional(),

  tools: listOf(z.string(), 'List the tools that may be used, or write ["*"] for all of them.'),
  read_only: listOf(z.string()).default([]),
  optional: flag.default(false),
  timeout: duration.prefault("60s"),
}).superRefine((given, context) => {
  const refuse = (path: string[], message: string): void =>
    context.addIssue({ code: "custom", path, message });
  const sources = Object.keys(SOURCES).filter((key) => key in given);
  if (sources.length !== 1) return refuse([], `Give exactly one of: ${Object.keys(SOURCES).join(", ")}.`);
  for (const [source, keys] of Object.entries(SOURCES)) {
    for (const key of keys)
      if (key in given && !(source in given)) refuse([key], `This goes only with \`${source}\`.`);
  }
  if (given.url && URL.canParse(given.url) && isExposed(new URL(given.url)) && !given.allow_http) {
    refuse(
      ["url"],
      "Plain http to another host sends calls and credentials unencrypted. Use https, or set `allow_http: true`.",
    );
  }
});

function isExposed({ protocol, hostname }: URL): boolean {
  return protocol === "http:" && !/^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);
}

export type ToolsetConfig = z.output<typeof toolset>;

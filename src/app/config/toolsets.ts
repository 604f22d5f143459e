import { z } from "zod";
import { listed } from "../../core/words.ts";
import { isExposed } from "../../core/addresses.ts";
import { sampling } from "../../features/sampling/config.ts";
import { address, auth, headerName, secret } from "./toolset-auth.ts";
import { duration, flag, listOf, section, text, word } from "../../features/config-values.ts";

export const BUILTINS = ["finance", "ops", "tasks", "utils"] as const;

const REMOTE_KEYS = ["headers", "auth", "allow_http"];

/** Each way to name a server, with the keys that go with it. */
const SOURCES = {
  command: ["args", "env", "cwd"],
  url: REMOTE_KEYS,
  a2a: REMOTE_KEYS,
  builtin: ["settings"],
  module: ["settings"],
};

export const toolset = section({
  command: z.string().optional(),
  args: listOf(text).optional(),
  env: z.record(z.string(), secret).optional(),
  cwd: z.string().optional(),

  url: address.optional(),
  a2a: address.optional(),
  headers: z.record(headerName, secret).optional(),
  auth: auth.optional(),
  allow_http: flag.optional(),

  builtin: word(...BUILTINS).optional(),
  module: z.string().optional(),
  settings: z.record(z.string(), z.unknown()).optional(),

  tools: listOf(z.string(), 'List the tools that may be used, or write ["*"] for all of them.'),
  read_only: listOf(z.string()).default([]),
  untrusted: listOf(z.string()).default([]),
  resources: listOf(z.string()).default([]),
  prompts: listOf(z.string()).default([]),
  sampling: sampling.optional(),
  elicitation: flag.default(true),
  optional: flag.default(false),
  timeout: duration.prefault("60s").refine((ms) => ms <= 86_400_000, "Write 24h or less."),
}).superRefine((given, context) => {
  const refuse = (path: string[], message: string): void =>
    context.addIssue({ code: "custom", path, message });
  const sources = Object.entries(SOURCES);
  if (sources.filter(([source]) => source in given).length !== 1)
    return refuse([], `Give exactly one of: ${Object.keys(SOURCES).join(", ")}.`);
  for (const key of Object.keys(given)) {
    const takers = sources.filter(([, keys]) => keys.includes(key)).map(([source]) => source);
    if (takers.length === 0 || takers.some((source) => source in given)) continue;
    const names = takers.map((source) => `\`${source}\``);
    refuse([key], `This goes only with ${listed(names, "or")}.`);
  }
  for (const key of ["url", "a2a"] as const) {
    const url = given[key];
    if (url && URL.canParse(url) && isExposed(new URL(url)) && !given.allow_http)
      refuse(
        [key],
        "Plain http to another host sends calls and credentials unencrypted. Use https, or set `allow_http: true`.",
      );
  }
});

export type ToolsetConfig = z.output<typeof toolset>;

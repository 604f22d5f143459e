import { readFileSync } from "node:fs";
import { parse, printParseErrorCode, type ParseError } from "jsonc-parser";
import { z } from "zod";
import { text } from "../features/config-values.ts";
import { messageOf, Problem } from "../core/errors.ts";
import { isObject } from "../core/json.ts";

/** What Claude Desktop, Cursor and VS Code say of a server. Their other keys have no counterpart here. */
export const foreignServer = z.object({
  command: z.string().optional(),
  args: z.array(text).optional(),
  env: z.record(z.string(), text.nullable()).optional(),
  envFile: z.string().optional(),
  cwd: z.string().optional(),
  url: z.string().optional(),
  headers: z.record(z.string(), text).optional(),
  disabled: z.boolean().optional(),
});

export type ForeignServer = z.output<typeof foreignServer>;

/** The servers in an editor's file, by name. VS Code allows comments and trailing commas in its own. */
export function readMcpFile(file: string): [name: string, server: unknown][] {
  let source: string;
  try {
    source = new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    throw new Problem("bad_import", `Cannot read ${file}: ${messageOf(error)}`);
  }
  const errors: ParseError[] = [];
  const json: unknown = parse(source, errors, { allowTrailingComma: true });
  if (errors[0]) {
    const line = source.slice(0, errors[0].offset).split("\n").length;
    throw new Problem(
      "bad_import",
      `${file}:${line}: This is not valid JSON (${printParseErrorCode(errors[0].error)}).`,
    );
  }
  const top = isObject(json) ? json : {};
  const servers = top.mcpServers ?? top.servers ?? (isObject(top.mcp) ? top.mcp.servers : undefined);
  if (isObject(servers) && Object.keys(servers).length > 0) return Object.entries(servers);
  throw new Problem("bad_import", `${file} lists no servers under "mcpServers" or "servers".`);
}

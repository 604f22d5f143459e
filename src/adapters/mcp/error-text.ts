import { z } from "zod";
import { tryParseJson } from "../../core/json.ts";
import { listed } from "../../core/words.ts";

/** Puts the errors that the MCP SDKs and their validators write into words for a person. The rest is left as it is. */

const LONGEST = 10_000;
const CODES = /^(?:MCP error -?\d+: )+/;
/** From the TypeScript SDK, and from Python's for a JSON schema. */
const INVALID =
  /^(?:Input validation error: )?Invalid arguments for tool [^\s:]+: |^Input validation error: /;
const INVALID_IN_PYDANTIC = /^(?:Error executing tool \S+: )?\d+ validation errors? for .*\n/;

type Issue = { path: string; message: string };

/** Older SDKs send zod's issues as JSON. */
const Issues = z.array(z.object({ path: z.array(z.union([z.string(), z.number()])), message: z.string() }));

export function plainError(raw: string): string {
  const text = raw.replace(CODES, "");
  const issues = text.length > LONGEST ? [] : issuesIn(text);
  return issues.length > 0 ? `The arguments are not valid:\n${issues.map(inWords).join("\n")}` : text;
}

function issuesIn(text: string): Issue[] {
  if (INVALID_IN_PYDANTIC.test(text))
    return [...text.matchAll(/^(\S+)\n {2}(.*?) \[type=/gm)].map(([, path = "", message = ""]) => ({
      path,
      message,
    }));
  if (!INVALID.test(text)) return [];
  const detail = text.replace(INVALID, "");
  const issues = Issues.safeParse(tryParseJson(detail)).data;
  if (issues) return issues.map(({ path, message }) => ({ path: path.join("."), message }));
  return detail.split("\n").map((line) => {
    const [, message = line, path = ""] = /^(.*) at ([\w.[\]-]+)$/.exec(line) ?? [];
    return { path, message };
  });
}

function inWords({ path, message }: Issue): string {
  const choices = /^Invalid option: expected one of (.*)|^Invalid enum value\. Expected (.*), received/.exec(
    message,
  );
  const words = choices
    ? `must be ${listed((choices[1] ?? choices[2] ?? "").split(/ ?\| ?/), "or")}`
    : message
        .replace(/^Invalid input: expected \w+, received undefined$|^(?:Field r|R)equired$/, "is missing")
        .replace(/^(?:Invalid input: e|E)xpected (\w+), received \w+$/, "must be of type $1")
        .replace(/^Too (?:big|small): expected \w+ to /, "must ")
        .replace(/^Input should /, "must ")
        .replace(/^(must \w+) <=/, "$1 at most ")
        .replace(/^(must \w+) >=/, "$1 at least ");
  if (!path) return words;
  return words === message ? `${path}: ${words}` : `${path} ${words}`;
}

import { readFileSync } from "node:fs";
import { parse, resolve } from "node:path";
import { z } from "zod";
import { messageOf, Problem } from "../../core/errors.ts";
import { isObject, type JsonObject } from "../../core/json.ts";
import { savedText } from "../../core/saved-text.ts";
import type { Catalogue } from "../../core/tools.ts";
import { YamlFile } from "../../core/yaml-file.ts";
import type { Flaw } from "../../engine/index.ts";
import { checkRunbook } from "../../planners/runbook/check-runbook.ts";
import { POLL_MS } from "../../planners/runbook/follow.ts";
import type { Instruction, Runbook } from "../../planners/runbook/runbook.ts";
import { duration, either, listOf, section, text } from "../config-values.ts";
import { flawsOf, type Reject } from "../feature-config.ts";
import type { RunbookSettings } from "./config.ts";

const LIMITS = { steps: 100, polls: 1000 };

const QUOTE = 'Put quotes around a value that starts with {{ or holds ": ".';

const resultName = z
  .string()
  .regex(/^(?!labels$)[a-z_]\w*$/i, "Name a result with letters, digits and _, and not `labels`.");

const words = z.string(`Write text. ${QUOTE}`).trim().min(1);

const args = z
  .record(z.string(), z.json())
  // To YAML, {{ x }} without quotes is a map whose key is a map.
  .refine(
    (given) =>
      !Object.values(given).some((value) => isObject(value) && /^\{/.test(Object.keys(value)[0] ?? "")),
    QUOTE,
  ) as z.ZodType<JsonObject>;

const step = section({
  if: words.optional(),
  say: words.optional(),
  get: z
    .record(resultName, z.string(), "Write names and tools, as in { errors: ops.error_rate }.")
    .optional(),
  call: z.string().optional(),
  as: resultName.optional(),
  with: args.optional(),
  wait: duration.optional(),
  until: words.optional(),
  every: duration.optional(),
  end: words.optional(),
}).superRefine((given, context) => {
  const fault = conflictIn(given);
  if (fault) context.addIssue(fault);
});

function conflictIn(step: Instruction): string | undefined {
  const { say, get, call, as, with: given, wait, until, every, end } = step;
  if (![say, get, call, wait, end].some(Boolean)) return "Give the step one of: get, call, say, wait, end.";
  if (end && (say ?? get ?? call ?? wait)) return "`end` goes only with `if`.";
  if (call && (get ?? wait)) return "`call` needs a step of its own, without `get` or `wait`.";
  if (as && !call) return "`as` goes only with `call`.";
  if (given && !call && !get) return "`with` goes only with `call` or `get`.";
  if ((until ?? every ?? (get && wait)) && !(until && get && wait))
    return "To wait for something, give `wait`, `get` and `until` together.";
  if (until && wait && wait / (every ?? POLL_MS) > LIMITS.polls)
    return `That would look over ${LIMITS.polls} times. Make \`every\` longer.`;
  return undefined;
}

const file = section({
  description: words.optional(),
  on: either(
    isObject,
    listOf(text).transform((alertname) => ({ alertname })),
    z.record(z.string(), listOf(text)),
  ).optional(),
  with: args.default({}),
  steps: z.array(step, "Write a list of steps, each starting with a dash.").min(1).max(LIMITS.steps),
});

/** Reads the config's runbooks, and checks them against the tools that there are. */
export function loadRunbooks(
  config: { settings: RunbookSettings; directory: string; reject: Reject },
  catalogue: Catalogue,
): Runbook[] {
  const runbooks: Runbook[] = [];
  for (const [index, path] of config.settings.runbooks.entries()) {
    const refuse = (message: string): void => config.reject([{ path: ["runbooks", index], message }]);
    const name = parse(path).name.toLowerCase().replace(/\s+/g, "-");
    if (runbooks.some((runbook) => runbook.name === name))
      refuse(`Two runbooks are named "${name}". Rename a file.`);
    let source = "";
    try {
      source = savedText(readFileSync(resolve(config.directory, path)));
    } catch (error) {
      refuse(
        `Cannot read this runbook: ${messageOf(error)}. Save it as UTF-8. Its path starts at the config's folder.`,
      );
    }
    // Steps that are pasted from a wiki bring no-break spaces, which neither YAML nor CEL takes for spaces.
    runbooks.push(readRunbook(new YamlFile(path, source.replaceAll("\u00a0", " ")), name, catalogue));
  }
  return runbooks;
}

function readRunbook(yaml: YamlFile, name: string, catalogue: Catalogue): Runbook {
  const { document } = yaml;
  const at = (offset: number, message: string): string => `${yaml.placeAt(offset)}: ${message}`;
  const reject = (flaws: Flaw[]): void => {
    const lines = flaws.map(({ path, message }) => `${yaml.placeOf(path)}: ${message}`);
    if (lines.length > 0) throw new Problem("bad_runbook", lines.join("\n"));
  };

  const [broken] = document.errors;
  const fix = broken?.code === "TAB_AS_INDENT" ? "Indent with spaces." : QUOTE;
  if (broken) throw new Problem("bad_runbook", at(broken.pos[0], `${broken.message}. ${fix}`));
  let values: unknown;
  try {
    values = document.toJS();
  } catch (error) {
    throw new Problem(
      "bad_runbook",
      at(0, `${messageOf(error)}. Put quotes around a pattern that starts with *.`),
    );
  }
  const parsed = file.safeParse(values);
  reject(flawsOf(parsed.error));
  const runbook = { ...parsed.data, name } as Runbook;
  reject(checkRunbook(runbook, catalogue));
  return runbook;
}

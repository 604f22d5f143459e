import type { EnvironmentSettings } from "./layers.ts";
import { type Operation, OPERATION_NAMES, OPERATIONS } from "./operations.ts";

// Doubled braces belong to the program, as in docker's --format {{json .}}.
const PLACEHOLDER = /(?<!\{)\{([a-z_]+)\}(?!\})/g;

/** A placeholder with no value stays as it is. */
export function fillPlaceholders(text: string, values: Record<string, string | number>): string {
  return text.replace(PLACEHOLDER, (whole, name: string) =>
    String(Object.hasOwn(values, name) ? values[name] : whole),
  );
}

export function* placeholderProblems(
  commands: EnvironmentSettings["commands"],
): Iterable<{ operation: Operation; message: string }> {
  for (const operation of OPERATION_NAMES) {
    const command = commands[operation];
    if (!command) continue;
    const { placeholders, changes } = OPERATIONS[operation];
    const offered = ["service", "environment", ...placeholders];
    const used = command.flatMap((word) => [...word.matchAll(PLACEHOLDER)].map(([, name = ""]) => name));
    for (const name of used.filter((candidate) => !offered.includes(candidate))) {
      yield { operation, message: `{${name}} is not filled in here. Use {${offered.join("}, {")}}` };
    }
    const required = changes && placeholders[0];
    if (required && !used.includes(required))
      yield { operation, message: `Pass "{${required}}" to the command` };
  }
}

import type { EnvironmentSettings } from "./layers.ts";
import type { Operation } from "./operations.ts";

// Doubled braces belong to the program, as in docker's --format {{json .}}.
const PLACEHOLDER = /(?<!\{)\{([a-z_]+)\}(?!\})/g;

// None of these is free text: each is a number, a name from the settings or a listed revision.
const OFFERED: Record<Operation, string[]> = {
  error_rate: ["seconds"],
  recent_deploys: ["limit"],
  service_logs: ["lines", "seconds"],
  restart_service: [],
  rollback_deploy: ["to_revision", "expected_revision"],
  scale_service: ["replicas"],
};

// A command that ignored these would do something other than what its card showed.
const REQUIRED: Partial<Record<Operation, string>> = {
  rollback_deploy: "to_revision",
  scale_service: "replicas",
};

/** A placeholder with no value stays as it is. */
export function fillPlaceholders(command: string[], values: Record<string, string | number>): string[] {
  return command.map((word) =>
    word.replace(PLACEHOLDER, (whole, name: string) =>
      String(Object.hasOwn(values, name) ? values[name] : whole),
    ),
  );
}

export function* placeholderProblems(
  commands: EnvironmentSettings["commands"],
): Iterable<{ operation: Operation; message: string }> {
  for (const operation of Object.keys(OFFERED) as Operation[]) {
    const command = commands[operation];
    if (!command) continue;
    const offered = ["service", "environment", ...OFFERED[operation]];
    const used = command.flatMap((word) => [...word.matchAll(PLACEHOLDER)].map(([, name = ""]) => name));
    for (const name of used.filter((candidate) => !offered.includes(candidate))) {
      yield { operation, message: `{${name}} is not filled in here. Use {${offered.join("}, {")}}` };
    }
    const required = REQUIRED[operation];
    if (required && !used.includes(required))
      yield { operation, message: `Pass "{${required}}" to the command` };
  }
}

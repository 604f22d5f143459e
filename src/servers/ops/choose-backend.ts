import { assertWritable, type Target } from "./catalogue.ts";
import type { Operation, Operations, Ops, TargetJob } from "./operations.ts";
import type { Settings } from "./settings.ts";

const LOADERS = {
  command: () => import("./backends/command.ts"),
  prometheus: () => import("./backends/prometheus.ts"),
  kubernetes: () => import("./backends/kubernetes.ts"),
  github: () => import("./backends/github-deployments.ts"),
};

type Backend = keyof typeof LOADERS;

// In order of preference, after a command, which can stand in for any of them.
const ABLE: Record<Operation, Exclude<Backend, "command">[]> = {
  error_rate: ["prometheus"],
  recent_deploys: ["kubernetes", "github"],
  service_logs: ["kubernetes", "github"],
  restart_service: ["kubernetes"],
  rollback_deploy: ["kubernetes"],
  scale_service: ["kubernetes"],
};

export const OPERATIONS = Object.keys(ABLE) as Operation[];

const CHANGES: Operation[] = ["restart_service", "rollback_deploy", "scale_service"];

export function backendOf(operation: Operation, target: Target, settings: Settings): Backend | undefined {
  if (!target.writable && CHANGES.includes(operation)) return undefined;
  if (target.commands[operation]) return "command";
  return ABLE[operation].find((backend) => (backend === "prometheus" ? settings[backend] : target[backend]));
}

export function isOffered(operation: Operation, { catalogue, settings }: Ops): boolean {
  return catalogue.some((target) => backendOf(operation, target, settings));
}

export async function loadOperation<Name extends Operation>(
  name: Name,
  context: TargetJob,
): Promise<Operations[Name]> {
  if (CHANGES.includes(name)) assertWritable(context.target);
  const backend = backendOf(name, context.target, context.settings);
  const operations: Partial<Operations> = backend ? (await LOADERS[backend]()).operations : {};
  const operation = operations[name];
  if (operation) return operation;
  const keys = [...ABLE[name], `commands.${name}`].join(" or ");
  throw new Error(`${name} is not set up for ${context.target.title}. Add ${keys} to the ops settings.`);
}

import { assertWritable, type Target } from "./catalogue.ts";
import {
  type Deploy,
  type Operation,
  OPERATIONS,
  type Operations,
  type TargetContext,
} from "./operations.ts";
import type { Settings } from "./settings.ts";

const LOADERS = {
  command: () => import("./backends/command.ts"),
  prometheus: () => import("./backends/prometheus.ts"),
  kubernetes: () => import("./backends/kubernetes.ts"),
  github: () => import("./backends/github-deployments.ts"),
};

type Backend = keyof typeof LOADERS;

export function backendOf(operation: Operation, target: Target, settings: Settings): Backend | undefined {
  const { backends, changes } = OPERATIONS[operation];
  if (changes && !target.writable) return undefined;
  if (target.commands[operation]) return "command";
  return backends.find((backend) => (backend === "prometheus" ? settings[backend] : target[backend]));
}

export async function loadOperation<Name extends Operation>(
  name: Name,
  context: TargetContext,
): Promise<Operations[Name]> {
  if (OPERATIONS[name].changes) assertWritable(context.target);
  const backend = backendOf(name, context.target, context.settings);
  const operations: Partial<Operations> = backend ? (await LOADERS[backend]()).operations : {};
  const operation = operations[name];
  if (operation) return operation;
  const keys = [...OPERATIONS[name].backends, `commands.${name}`].join(" or ");
  throw new Error(`${name} is not set up for ${context.target.title}. Add ${keys} to the ops settings.`);
}

export async function readDeploys(context: TargetContext, limit: number): Promise<Deploy[]> {
  return (await loadOperation("recent_deploys", context))(context, limit);
}

import type { Config } from "../app/config/load.ts";
import type { Catalogue } from "../core/tools.ts";
import { listed } from "../core/words.ts";
import { unlistedReads } from "../features/alerts/probes.ts";
import type { Finding } from "./findings.ts";

/** The reads that triage has to leave out, for want of an entry in the config or of a permission in Kubernetes. */
export async function checkTriage(config: Config, catalogue: Catalogue): Promise<Finding[]> {
  const { agents, toolsets } = config.settings;
  const used = new Set(
    Object.values(agents).flatMap((agent) => (agent.alerts.length > 0 ? agent.toolsets : [])),
  );
  const findings = [...used].map(async (name): Promise<Finding[]> => {
    const unlisted = unlistedReads(catalogue.list([name])).map((tool) => tool.slice(name.length + 1));
    const advice = `triage cannot use ${listed(unlisted)}. Add ${unlisted.length > 1 ? "them" : "it"} to \`read_only\`.`;
    return [
      ...(unlisted.length > 0 ? [["warn", `toolset ${name}`, advice] satisfies Finding] : []),
      ...(toolsets[name]?.builtin === "ops" ? await checkKubernetes(config, name) : []),
    ];
  });
  return (await Promise.all(findings)).flat();
}

async function checkKubernetes({ settings, env, directory }: Config, name: string): Promise<Finding[]> {
  const { checkAccess } = await import("../servers/ops/check-access.ts");
  const host = { env, directory, storage: () => Promise.reject(new Error("No storage here.")) };
  const subject = `Kubernetes of ${name}`;
  const missing = await checkAccess(settings.toolsets[name]?.settings, host).catch((error: Error) => error);
  if (!missing) return [];
  if (missing instanceof Error) return [["warn", subject, missing.message]];
  return missing.length === 0
    ? [["ok", subject, "every read is allowed"]]
    : [["warn", subject, `it may not ${listed(missing, "or")}. docs/ops-kubernetes.md has the roles.`]];
}

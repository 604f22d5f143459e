import type { Host } from "../bundled.ts";
import { readCall } from "../call.ts";
import { Catalogue } from "./catalogue.ts";
import { settingsSchema } from "./settings.ts";

/** The permissions that some settings' Kubernetes credentials lack. Undefined if they use no Kubernetes. */
export async function checkAccess(given: unknown, host: Host): Promise<string[] | undefined> {
  const settings = settingsSchema.parse(given);
  const catalogue = new Catalogue(settings);
  if (!catalogue.some((target) => target.kubernetes)) return undefined;
  const { missingPermissions } = await import("./backends/kubernetes-permissions.ts");
  return missingPermissions({ settings, host, catalogue, call: readCall({}, new AbortController().signal) });
}

import type { UsersLookupByEmailResponse } from "@slack/web-api";
import { LRUCache } from "lru-cache";
import { messageOf, Problem } from "../../core/errors.ts";
import type { Agent } from "../../core/planner.ts";
import type { Tool } from "../../core/tools.ts";
import { didYouMean } from "../../core/words.ts";
import { refusalOf, type SlackApi } from "../../doors/slack/api.ts";
import { Services } from "../alerts/target.ts";
import type { Uses } from "../dependencies.ts";
import type { Feature, Group } from "../feature.ts";
import { dataOf, opsTool, type Asker } from "./ops.ts";
import { ownerGroup } from "./owners.ts";
import { onCallGroup, readEntry } from "./who-is-on-call.ts";

const EMAIL_SCOPE = "users:read.email";

const NO_SCOPE = `The ops settings name people by email, and matching them needs the Slack scope ${EMAIL_SCOPE}. Add it under OAuth & Permissions, Bot Token Scopes, and reinstall the app.`;

interface Deps extends Uses<"agents" | "catalogue" | "lookUp" | "directory" | "api" | "logger"> {
  /** Each way in which the config names whoever is on call or owns a service, such as `oncall:next`. */
  entries: readonly string[];
  /** The bot token's Slack scopes. */
  scopes: readonly string[];
}

/** Makes `oncall`, `owner` and their variants groups that the directory can list, so that they can approve. */
export async function onCallFeature(deps: Deps): Promise<Feature> {
  const { entries, lookUp, directory, api, scopes, logger } = deps;
  const findByEmail = emailFinder(api);
  const toolFor = (entry: string) => (entry.startsWith("owner") ? "list_services" : "who_is_on_call");
  // Stops the start if no agent has a tool that is needed.
  const [asker] = entries.map((entry) => askerWith(deps, toolFor(entry)));
  const known = dataOf(asker && (await lookUp(asker, "list_services")), Services)?.rows.map((row) =>
    row.service.toLowerCase(),
  );

  const groups = new Map<string, Group>();
  for (const entry of entries) {
    const service = readEntry(entry).service?.toLowerCase();
    if (service && known && !known.includes(service))
      throw new Problem(
        "bad_config",
        `"${entry}" names no service of the catalogue.${didYouMean(service, known)}`,
      );
    const sources = { asker: () => askerWith(deps, toolFor(entry)), lookUp, findByEmail };
    if (entry.startsWith("owner")) {
      groups.set("owner", ownerGroup(sources, directory));
      continue;
    }

    const members = onCallGroup(entry, sources);
    groups.set(entry, (options) =>
      members(options).catch((error: unknown) => {
        logger.error({ entry, cause: messageOf(error) }, "could not tell who is on call");
        throw error;
      }),
    );
    // A missing scope would fail every click, so it stops the start. Other errors do not, since they may pass.
    if (!scopes.includes(EMAIL_SCOPE)) {
      await members({ fresh: true }).catch((error: unknown) => {
        if (error instanceof Problem && error.code === "missing_scope") throw error;
      });
    }
  }
  return { groups };
}

/** The look-up goes through the gate like any call, as the first agent that has the tool. */
function askerWith({ agents, catalogue }: Deps, name: "list_services" | "who_is_on_call"): Asker {
  const down = catalogue.status().flatMap(({ name, problem }) => (problem ? [name] : []));
  const readsOf = ({ toolsets }: Agent): Tool[] => catalogue.list(toolsets).filter((tool) => tool.readOnly);
  const agent =
    agents.find((each) => opsTool(readsOf(each), name)) ??
    agents.find(({ toolsets }) => toolsets.some((toolset) => down.includes(toolset)));
  if (agent) return { agent, requester: { kind: "schedule", id: "oncall" }, channel: "", thread: "oncall" };
  throw new Problem(
    "bad_config",
    name === "list_services"
      ? "`owner` needs an agent with the ops tool list_services. List it under `tools` and `read_only`."
      : "`oncall` needs an agent with the ops tool who_is_on_call. Set `on_call` in the ops settings, and list the tool under `tools` and `read_only`.",
  );
}

function emailFinder(api: SlackApi): (email: string) => Promise<string | undefined> {
  const ids = new LRUCache<string, string>({
    max: 1000,
    ttl: 600_000,
    fetchMethod: (email) =>
      api.call<UsersLookupByEmailResponse>("users.lookupByEmail", { email }).then(
        ({ user }) => user?.id,
        (error: unknown) => {
          if (refusalOf(error) === "users_not_found") return undefined;
          throw refusalOf(error) === "missing_scope" ? new Problem("missing_scope", NO_SCOPE) : error;
        },
      ),
  });
  return (email) => ids.fetch(email);
}

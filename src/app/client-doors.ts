import { A2aDoor } from "../doors/a2a/door.ts";
import type { Client } from "../doors/clients/client.ts";
import { gatewayPlanner } from "../doors/gateway/calls.ts";
import { Gateway } from "../doors/gateway/gateway.ts";
import { mcpRoutes } from "../doors/gateway/stateless.ts";
import { judge } from "../engine/index.ts";
import type { Wiring } from "./features.ts";
import { HttpGuard } from "./http-guard.ts";
import { policyOf } from "./policy.ts";

/** Serves the MCP gateway and the A2A server to the config's `clients`. */
export function openClientDoors(wiring: Wiring): void {
  const { config, hooks, toolbox, idOf } = wiring;
  const { settings, env } = config;

  function clientsOf(door: "mcp" | "a2a"): [token: string, client: Client][] {
    return Object.entries(settings.clients)
      .filter(([, { doors }]) => doors.includes(door))
      .map(([id, { token, agent, channel, owner, limit, wait }]) => [
        token,
        {
          requester: { kind: "client", id, owner },
          place: { channel: idOf(channel) },
          agent,
          // Only a person has an account, and its tools are theirs to see.
          toolsets: (settings.agents[agent]?.toolsets ?? []).filter(
            (each) => !settings.toolsets[each]?.auth?.per_user,
          ),
          limit,
          wait,
        },
      ]);
  }

  const [overMcp, overA2a] = [clientsOf("mcp"), clientsOf("a2a")];
  if (overMcp.length > 0) {
    const guard = new HttpGuard(env, overMcp);
    const gate = { ...wiring, policy: policyOf(settings, idOf) };
    const gateway = new Gateway({ ...wiring, catalogue: toolbox, judge: (call) => judge(gate, call) });
    hooks.planners.push(gatewayPlanner);
    Object.assign(hooks.routes, mcpRoutes(guard.closed((visit) => gateway.answer(visit))));
  }
  if (overA2a.length > 0) {
    const guard = new HttpGuard(env, overA2a);
    const profiles = overA2a.map(([, { agent }]) => [agent, settings.agents[agent]?.card] as const);
    const door = new A2aDoor(wiring, new Map(profiles));
    const card = guard.open((client, request, response) =>
      door.showCard(client, guard.baseUrl(request), request, response),
    );
    hooks.routes["GET /.well-known/agent-card.json"] = card;
    hooks.routes["GET /.well-known/agent.json"] = card;
    hooks.routes["POST /a2a"] = guard.closed((visit) => door.answer(visit, guard.baseUrl(visit.request)));
  }
}

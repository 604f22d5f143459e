import { z } from "zod";
import { knownPerson, method, TIER_4, type Method } from "./method.ts";

const options = { limit: TIER_4 };
const view = z.unknown();
const optional = z.string().optional();

const triggered = (action: "open" | "push"): Method =>
  method(options, { trigger_id: z.string(), view }, ({ triggers, views }, args) => ({
    view: triggers.redeem(args.trigger_id, (user) => views[action](user, args.view)),
  }));

export const viewMethods = {
  "views.open": triggered("open"),
  "views.push": triggered("push"),

  "views.update": method(
    options,
    { view, view_id: optional, external_id: optional, hash: optional },
    ({ views }, args) => ({
      view: views.update(
        ({ id, external_id }) => (args.external_id ? external_id === args.external_id : id === args.view_id),
        args.view,
        args.hash,
      ),
    }),
  ),

  "views.publish": method(options, { view, user_id: z.string(), hash: optional }, (workspace, args) => ({
    view: workspace.views.publish(knownPerson(workspace, args.user_id).id, args.view, args.hash),
  })),
};

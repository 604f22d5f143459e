import { z } from "zod";
import { SlackError } from "../slack-error.ts";
import type { Group, Person } from "../workspace/directory.ts";
import { TEAM } from "../workspace/identity.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { flag, knownPerson, method, TIER_2, TIER_3, TIER_4 } from "./method.ts";
import { pageOf, paging } from "./paging.ts";

const describe = ({ scopes }: Workspace, person: Person): Person =>
  scopes.includes("users:read.email")
    ? person
    : { ...person, profile: { ...person.profile, email: undefined } };

const colleagues = ({ directory }: Workspace): Person[] =>
  [...directory.people.values()].filter((person) => person.team_id === TEAM.id);

function groupsOf({ freePlan, directory }: Workspace): Map<string, Group> {
  if (freePlan) throw new SlackError("plan_upgrade_required");
  return directory.groups;
}

const groupOptions = { scope: "usergroups:read", limit: TIER_2 };

export const userMethods = {
  "users.info": method({ scope: "users:read", limit: TIER_4 }, { user: z.string() }, (workspace, args) => ({
    user: describe(workspace, knownPerson(workspace, args.user)),
  })),

  "users.list": method({ scope: "users:read", limit: TIER_2 }, paging, (workspace, args) => {
    const members = colleagues(workspace).map((person) => describe(workspace, person));
    return pageOf("members", members, args);
  }),

  "users.lookupByEmail": method(
    { scope: "users:read.email", limit: TIER_3 },
    { email: z.string() },
    (workspace, args) => {
      const user = colleagues(workspace).find(
        ({ profile, deleted }) => !deleted && profile.email === args.email.toLowerCase(),
      );
      if (!user) throw new SlackError("users_not_found");
      return { user };
    },
  ),

  "usergroups.list": method(groupOptions, { include_users: flag }, (workspace, args) => ({
    usergroups: [...groupsOf(workspace).values()].map(({ id, handle, members }) => ({
      id,
      team_id: TEAM.id,
      is_usergroup: true,
      name: handle,
      handle,
      date_delete: 0,
      user_count: members.length,
      ...(args.include_users && { users: members }),
    })),
  })),

  "usergroups.users.list": method(groupOptions, { usergroup: z.string() }, (workspace, args) => {
    const group = groupsOf(workspace).get(args.usergroup);
    if (!group) throw new SlackError("no_such_subteam");
    return { users: group.members };
  }),
};

import type { Directory } from "../../core/directory.ts";
import type { Command, PlanContext } from "../../core/planner.ts";
import type { Step } from "../../core/thread.ts";
import { mayShow } from "../../core/visibility.ts";
import { count } from "../../core/words.ts";
import type { Controls } from "../../engine/index.ts";
import { askerOf } from "../asker-of.ts";

/** The commands that list and revoke grants. */
export function grantCommands(controls: Controls, directory: Directory): Command[] {
  const nameOf = async (id: string): Promise<string> => (await directory.person(id)).name;

  async function list(context: PlanContext): Promise<Step> {
    const { channel, direct, privateUrl } = context.run.request.place;
    // Others read a channel, and a grant may be from somewhere that they cannot see.
    const isPrivate = direct === true || privateUrl !== undefined;
    const grants = (await controls.grants(askerOf(context))).filter(
      ({ place }) => isPrivate || place.channel === channel,
    );
    const lines = grants.map(async ({ id, to, tool, by, until }) => {
      const left = count(Math.ceil((until - Date.now()) / 60_000), "more minute");
      return `- \`${id}\`: ${await nameOf(to)} may call \`${tool}\` in one thread for ${left}, allowed by ${await nameOf(by)}`;
    });
    return {
      text:
        (await Promise.all(lines)).join("\n") ||
        `No live grant ${isPrivate ? "" : "in this channel "}concerns you.`,
      offers: grants.map(({ id }) => ({ label: `Revoke ${id}`, command: `revoke ${id}` })),
      private: true,
    };
  }

  return [
    {
      name: "grants",
      usage: "grants",
      group: "Permissions",
      summary: "lists who may call what without asking",
      next: (_rest, context) => list(context),
    },
    {
      name: "revoke",
      usage: "revoke [ID]",
      example: "revoke",
      group: "Permissions",
      summary: "ends a grant; alone, it gives each a button",
      takes: (rest) => /^[\da-f]{12}$|^$/i.test(rest),
      async next(rest, context) {
        if (rest === "") return list(context);
        const { to, tool, place } = await controls.revoke(rest.toLowerCase(), askerOf(context));
        if (
          !(await mayShow(directory, { place, requester: { kind: "person", id: to } }, context.run.request))
        )
          return { text: "Revoked." };
        return { text: `Revoked. ${await nameOf(to)} needs approval for \`${tool}\` again.`, private: true };
      },
    },
  ];
}

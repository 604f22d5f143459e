import type { KnownBlock } from "@slack/types";
import type { Approval, Grant } from "../../../core/approval.ts";
import type { ToolsetStatus } from "../../../core/tools.ts";
import { clip, count } from "../../../core/words.ts";
import { actions, button, context, localTime, plain, section } from "../blocks.ts";
import { argumentsLine } from "../cards/arguments.ts";
import { askedBy } from "../cards/wording.ts";
import type { Door } from "../door.ts";
import { offerButtons } from "../offers.ts";
import { code, escape } from "../text/wire.ts";

/** Five lists this long, and the rest, fit a view's 100 blocks. */
const LISTED = 15;

/** Draws a person's App Home as things stand now. */
export async function publishHome(door: Door, user: string): Promise<void> {
  const refusal = await door.engine.controls.refusalFor(user);
  const blocks = refusal ? [section(escape(refusal))] : await homeBlocks(door, user);
  await door.api.call("views.publish", { user_id: user, view: { type: "home", blocks } });
}

async function homeBlocks(door: Door, user: string): Promise<KnownBlock[]> {
  const {
    engine: { controls },
    catalogue,
    secrets,
  } = door;
  const [waiting, asked, grants, holds] = await Promise.all([
    controls.waitingFor(user, LISTED + 1),
    controls.askedBy(user, LISTED + 1),
    controls.grants(user),
    controls.holds(),
  ]);
  const call = (label: string) => (approval: Approval) =>
    section(
      `${code(approval.tool)} ${code(clip(argumentsLine(approval.args, secrets.maskSecretsAndTokens) || " ", 150))}\n${askedBy(approval)}, ${localTime(approval.createdAt)}`,
      button("details", label, approval.id),
    );
  const grant = ({ id, to, tool, by, until }: Grant): KnownBlock =>
    section(
      `<@${to}> may call ${code(tool)} in one thread until ${localTime(until)}, allowed by <@${by}>.`,
      button("revoke", "Revoke", id),
    );
  const hold = ({ pattern, by, until }: (typeof holds)[number]): string =>
    `:double_vertical_bar: *${pattern === "*" ? "All writes" : "Some writes"} are paused*${pattern === "*" ? "" : ` (${code(pattern)})`}${until ? ` until ${localTime(until)}` : ""}, by <@${by}>. An admin can say \`resume\`.`;
  const toolset = ({ name, tools, problem }: ToolsetStatus): string =>
    problem
      ? `:red_circle: ${code(name)} is down: ${code(clip(secrets.maskSecretsAndTokens(problem), 150))}`
      : `:large_green_circle: ${code(name)}, ${count(tools, "tool")}`;

  return [
    ...(holds.length > 0 ? [section(holds.map(hold).join("\n"))] : []),
    ...list("Waiting for you", waiting.map(call("Review")), "Nothing waits for your approval."),
    ...list("You asked for", asked.map(call("Open")), "Nothing that you asked for is waiting."),
    ...list("Live grants", grants.map(grant), "There are none."),
    ...list(
      "Toolsets",
      catalogue.status().length > 0 ? [section(catalogue.status().map(toolset).join("\n"))] : [],
      "There are none.",
    ),
    ...(await moreSections(door, user)),
    actions(button("refresh", "Refresh", "home")),
  ];
}

async function moreSections(door: Door, user: string): Promise<KnownBlock[]> {
  const sections = door.homeSections.map(async (sectionFor) => {
    const { title, rows } = await sectionFor(user);
    const drawn = rows
      .slice(0, LISTED + 1)
      .map(async ({ text, offer }) =>
        section(
          escape(door.secrets.maskSecretsAndTokens(text)),
          offer && (await offerButtons(door, [offer]))[0],
        ),
      );
    return rows.length > 0 ? list(title, await Promise.all(drawn), "") : [];
  });
  return (await Promise.all(sections)).flat();
}

function list(title: string, rows: KnownBlock[], none: string): KnownBlock[] {
  const note = rows.length === 0 ? none : rows.length > LISTED && `These are the newest ${LISTED}.`;
  return [{ type: "header", text: plain(title) }, ...rows.slice(0, LISTED), ...(note ? [context(note)] : [])];
}

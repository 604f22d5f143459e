import type { HomeView, KnownBlock } from "@slack/types";
import type { Grant } from "../../../core/approval.ts";
import type { HomeSection } from "../../../core/outlet.ts";
import type { ToolsetStatus } from "../../../core/tools.ts";
import { clip, count } from "../../../core/words.ts";
import { actions, button, context, header, localTime, section } from "../blocks.ts";
import type { Door } from "../door.ts";
import { isUserId } from "../ids.ts";
import { offerButtons } from "../offers.ts";
import { code, escape } from "../text/wire.ts";
import { cardRows, heldRows, type Row } from "./home-rows.ts";
import type { Subject } from "./open-views.ts";

/** Seven lists with pages this long, and the rest, fit a view's 100 blocks. */
const PAGE = 10;

type Home = Extract<Subject, { kind: "home" }>;

interface List {
  title: string;
  rows: Row[];
  /** What to say if it is empty. Without this, an empty list is left out. */
  none?: string;
}

/** A person's App Home as things stand now. */
export async function homeView(door: Door, user: string, home: Home): Promise<HomeView> {
  const refusal = await door.engine.controls.refusalFor(user);
  const blocks = refusal ? [section(escape(refusal))] : await homeBlocks(door, user, home);
  return { type: "home", blocks, private_metadata: JSON.stringify(home) };
}

async function homeBlocks(door: Door, user: string, { pages }: Home): Promise<KnownBlock[]> {
  const { catalogue, secrets } = door;
  const { controls } = door.engine;
  const [waiting, asked, grants, holds, more] = await Promise.all([
    controls.waitingFor(user),
    controls.askedBy(user),
    controls.grants(user),
    controls.holds(),
    Promise.all(door.homeSections.map((sectionFor) => sectionFor(user))),
  ]);
  const held = heldRows(door, await controls.heldFor(user, holds));
  const grant =
    ({ id, to, tool, by, until }: Grant): Row =>
    async () =>
      section(
        `<@${to}> may call ${code(tool)} in one thread until ${localTime(until)}, allowed by <@${by}>.`,
        button("revoke", "Revoke", id),
      );
  const hold = ({ pattern, by, until }: (typeof holds)[number]): string =>
    `:double_vertical_bar: *${pattern === "*" ? "All writes" : "Some writes"} are paused*${pattern === "*" ? "" : ` (${code(pattern)})`}${until ? ` until ${localTime(until)}` : ""}, by ${isUserId(by) ? `<@${by}>` : escape(by)}. An admin can say \`resume\`.`;
  const toolset = ({ name, tools, problem }: ToolsetStatus): string =>
    problem
      ? `:red_circle: ${code(name)} is down: ${code(clip(secrets.maskSecretsAndTokens(problem), 150))}`
      : `:large_green_circle: ${code(name)}, ${count(tools, "tool")}`;
  const toolsets = catalogue.status().map(toolset).join("\n");

  const lists: List[] = [
    {
      title: "Waiting for you",
      rows: cardRows(door, user, waiting, "Review"),
      none: "Nothing waits for your approval.",
    },
    {
      title: "You asked for",
      rows: [...cardRows(door, user, asked, "Open"), ...held],
      none: "Nothing that you asked for is waiting.",
    },
    { title: "Live grants", rows: grants.map(grant), none: "There are none." },
    { title: "Toolsets", rows: toolsets ? [async () => section(toolsets)] : [], none: "There are none." },
    ...more.map((each) => featureList(door, each)),
  ];
  return [
    ...(holds.length > 0 ? [section(holds.map(hold).join("\n"))] : []),
    ...(await Promise.all(lists.map((list, at) => listBlocks(list, at, pages[at] ?? 0)))).flat(),
    actions(button("refresh", "Refresh", "home")),
  ];
}

function featureList(door: Door, { title, rows }: HomeSection): List {
  const rowOf =
    ({ text, offer }: HomeSection["rows"][number]): Row =>
    async () => {
      const [offered] = offer ? await offerButtons(door, [offer]) : [];
      return section(escape(door.secrets.maskSecretsAndTokens(text)), offered);
    };
  return { title, rows: rows.map(rowOf) };
}

async function listBlocks({ title, rows, none }: List, list: number, wanted: number): Promise<KnownBlock[]> {
  if (rows.length === 0) return none ? [header(title), context(none)] : [];
  const last = Math.ceil(rows.length / PAGE) - 1;
  const page = Math.min(wanted, last);
  const shown = await Promise.all(rows.slice(page * PAGE, (page + 1) * PAGE).map((row) => row()));
  const paging = [
    context(`${page * PAGE + 1} to ${page * PAGE + shown.length} of ${rows.length}`),
    actions(
      page > 0 && button("list_back", "Previous", `${list} ${page - 1}`),
      page < last && button("list_on", "Next", `${list} ${page + 1}`),
    ),
  ];
  return [
    header(rows.length > 1 ? `${title} (${rows.length})` : title),
    ...shown,
    ...(last > 0 ? paging : []),
  ];
}

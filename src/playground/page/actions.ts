import { z } from "zod";
import { BadRequest } from "../http/reply.ts";
import type { Slack } from "../slack.ts";
import { BOT } from "../workspace/identity.ts";
import type { Message } from "../workspace/message.ts";
import type { PageOptions } from "./options.ts";

const entry = z.array(z.string());
const control = z.object({ blockId: z.string(), actionId: z.string() });

const upload = z.object({
  name: z.string(),
  mimetype: z.string(),
  data: z.base64().transform((it) => Buffer.from(it, "base64")),
});

const actionSchema = z.discriminatedUnion("action", [
  z.object({
    action: z.literal("type"),
    channel: z.string(),
    threadTs: z.string().optional(),
    text: z.string().max(40_000),
    files: z.array(upload).optional(),
  }),
  control.extend({
    action: z.literal("click"),
    on: z.union([z.object({ channel: z.string(), ts: z.string() }), z.enum(["home", "modal"])]),
    value: z.string().optional(),
    selected: entry.optional(),
    shown: z.array(control.extend({ selected: entry })),
  }),
  z.object({ action: z.literal("submit"), values: z.record(z.string(), entry) }),
  z.object({ action: z.literal(["closeModal", "openHome"]) }),
  z.object({ action: z.literal("control"), index: z.int() }),
]);

type Action = z.infer<typeof actionSchema>;
type ActionOf<Name> = Extract<Action, { action: Name }>;

/** What the page posts to `/page/act`, besides the user's id. */
export type ActionRequest = z.input<typeof actionSchema>;

/** Where a control is: in a message, the App Home or a modal. */
export type Surface = ActionOf<"click">["on"];

/** The parts of the response that the page reads: the posted message, or a form's errors by block id. */
export type ActionResult = Partial<Pick<Message, "ts" | "thread_ts">> & { errors?: Record<string, string> };

function expectAck(acked: boolean): undefined {
  if (!acked) throw new Error("The bot did not respond. Try again when it is connected.");
}

async function type(slack: Slack, user: string, typed: ActionOf<"type">): Promise<object | undefined> {
  const [, command, text = ""] = /^\/([\w-]+)(?:\s+(.*))?$/s.exec(typed.text) ?? [];
  if (!command) return slack.type({ ...typed, user });
  if (command !== BOT.name) throw new Error(`/${command} is not a command here. Try /${BOT.name}.`);
  if (typed.threadTs) throw new Error("Slash commands do not work in threads.");
  return expectAck((await slack.typeCommand({ user, channel: typed.channel, text })).acked);
}

async function click(slack: Slack, user: string, { on, ...target }: ActionOf<"click">): Promise<undefined> {
  const surface =
    typeof on === "string"
      ? { view: slack[on](user) }
      : {
          message: slack.message(on.channel, on.ts) ?? slack.ephemerals(user).find(({ ts }) => ts === on.ts),
        };
  return expectAck((await slack.click({ ...target, ...surface, user })).acked);
}

async function perform(slack: Slack, page: PageOptions, user: string, action: Action): Promise<unknown> {
  switch (action.action) {
    case "type":
      return type(slack, user, action);
    case "click":
      return click(slack, user, action);
    case "submit":
      return (await slack.submit({ user, values: action.values })) ?? expectAck(false);
    case "closeModal":
    case "openHome":
      return slack[action.action](user);
    case "control":
      return page.controls?.[action.index]?.run();
  }
}

/** Performs an action from the page. Any failure becomes a 400, whose text the page shows. */
export async function act(slack: Slack, page: PageOptions, body: Record<string, unknown>): Promise<unknown> {
  const parsed = actionSchema.safeParse(body);
  if (!parsed.success) throw new BadRequest(z.prettifyError(parsed.error));
  return perform(slack, page, String(body.user), parsed.data).catch((error: unknown) => {
    throw new BadRequest(error instanceof Error ? error.message : String(error));
  });
}

import { ALICE, startTeam, textOf, until } from "../support/team.ts";
import { guardWithOAuth } from "./oauth-stand-in.ts";
import { startShop, words } from "./shop-server.ts";

export const PUBLIC_URL = "https://bot.example";
export const KEY = "a-made-up-key-of-more-than-32-characters";

export const codeIn = (page) => /Enter (\w{4}-\w{4}) in Slack/.exec(page)?.[1];

/** A team whose toolset `shop` has `auth: per_user`, with the steps of a sign-in. */
export async function setUp({
  script = undefined as any,
  helper = {},
  top = {},
  auth = (_authority): any => "per_user",
  toolset = (_shop) => ({}),
} = {}) {
  const shop = await startShop();
  const authority = await guardWithOAuth(shop);
  shop.handlers.look = shop.handlers.buy = (_args, { requestInfo }) =>
    words(`done as ${authority.whose(requestInfo.headers).who}`);
  const config = {
    helper,
    toolsets: { shop: shop.toolset({ auth: auth(authority), ...toolset(shop) }) },
    rules: [{ tools: ["shop.buy"], approvers: [ALICE] }],
    ...top,
  };
  const team = await startTeam({
    config,
    script,
    bots: 0,
    env: { PUBLIC_URL, COUNTERSIGN_ENCRYPTION_KEY: KEY },
  });
  const here = { bot: await team.addBot() };
  const visit = (url, cookie = "") =>
    fetch(url.replace(PUBLIC_URL, here.bot.url), { redirect: "manual", headers: { cookie } });

  const seen = new Set();
  async function linkFor(user) {
    const links = () =>
      JSON.stringify(team.slack.messages(team.slack.dm(user))).match(
        /https:\/\/bot.example\/oauth\/start\?\w+=[\w-]+/g,
      );
    const link = await until(() => links()?.find((each) => !seen.has(each)));
    seen.add(link);
    await team.settled();
    return link;
  }

  /** Goes as a browser would, up to where the authority sends it back. */
  async function authorise(link, who) {
    const start = await visit(link);
    const page = await start.text();
    const next = /href="([^"]+)"/.exec(page)[1].replaceAll("&#38;", "&");
    const back = (await visit(`${next}&who=${who}`)).headers.get("location");
    return { page, back, cookie: start.headers.get("set-cookie").split(";")[0] };
  }

  /** Waits for the direct message that asks a person to confirm a sign-in. */
  async function confirmationFor(user) {
    const isOpen = (message) =>
      /Your link was used/.test(textOf(message)) && /Answer…/.test(JSON.stringify(message));
    await team.settled();
    return until(() => team.slack.messages(team.slack.dm(user)).findLast(isOpen));
  }

  async function confirm(user, code) {
    await team.slack.click({ user, message: await confirmationFor(user), label: "Answer…" });
    await until(() => team.slack.modal(user));
    await team.slack.submit({ user, values: { code } });
  }

  async function signIn(user, who, link?) {
    const { back, cookie } = await authorise(link ?? (await linkFor(user)), who);
    const reply = await visit(back, cookie);
    if (reply.ok) await confirm(user, codeIn(await reply.text()));
    await team.settled();
    return reply.status;
  }

  async function connect(user, who) {
    const question = await team.ask("connect Shop", { user });
    await signIn(user, who);
    await team.said(question, /account is connected/);
  }
  return {
    shop,
    authority,
    team,
    here,
    visit,
    linkFor,
    authorise,
    confirmationFor,
    confirm,
    signIn,
    connect,
  };
}

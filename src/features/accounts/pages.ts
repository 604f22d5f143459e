import type { IncomingMessage, ServerResponse } from "node:http";
import { messageOf } from "../../core/errors.ts";
import { clip } from "../../core/words.ts";
import type { Uses } from "../dependencies.ts";
import type { Route } from "../feature.ts";
import { stateOf, type Invitations } from "./invitations.ts";

type PageDeps = Uses<"directory" | "secrets" | "logger">;

const LINK_USED = {
  title: "This link no longer works",
  text: "It has been used, or has expired. Ask again in Slack.",
};

const queryOf = ({ url = "" }: IncomingMessage): URLSearchParams => new URL(url, "http://bot").searchParams;

/**
 * Says whose link it is. Whoever signs in through another person's link would hand that person their account,
 * so the callback takes only a browser that has been shown this page.
 */
export function startPage({ directory }: PageDeps, invitations: Invitations, secure: boolean): Route {
  return async (request, response) => {
    const linkKey = queryOf(request).get("key") ?? "";
    const state = stateOf(linkKey);
    const invitation = await invitations.find(state);
    if (!invitation) return show(response, 410, LINK_USED);
    const { user, toolset, url } = invitation;
    const { name } = await directory.person(user);
    const attributes = `Max-Age=900; HttpOnly; SameSite=Lax${secure ? "; Secure" : ""}`;
    response.setHeader("set-cookie", `countersign-${state.slice(0, 16)}=${linkKey}; ${attributes}`);
    show(response, 200, {
      title: `Connect your ${toolset} account`,
      text: `This link is for ${name} (${user}) in Slack, whose requests will use the account that you sign in to. If that is not you, close this page.`,
      link: { url, label: `Continue to ${new URL(url).host}` },
    });
  };
}

export function callbackPage({ directory, secrets, logger }: PageDeps, invitations: Invitations): Route {
  return async (request, response) => {
    const reply = queryOf(request);
    const state = reply.get("state") ?? "";
    const linkKeys = [...(request.headers.cookie ?? "").matchAll(/countersign-\w+=([\w-]+)/g)];
    if (!linkKeys.some(([, linkKey = ""]) => stateOf(linkKey) === state))
      return show(response, 403, {
        title: "Nothing was connected",
        text: "This sign-in was not started in this browser. Open the link that you got in Slack.",
      });
    try {
      const signedIn = await invitations.accept(state, reply);
      if (!signedIn) return show(response, 410, LINK_USED);
      const { toolset, user, account, code } = signedIn;
      const { name } = await directory.person(user);
      show(response, 200, {
        title: `Enter ${code} in Slack`,
        text: `You have signed in to ${toolset}${account ? ` as ${account}` : ""}. To finish, answer the bot's direct message with this code. Give it to nobody: it lets ${name} (${user}) use your account. If that is not you, close this page, and nothing is connected.`,
      });
    } catch (error) {
      const cause = clip(secrets.maskSecretsAndTokens(messageOf(error)), 300);
      logger.warn({ cause }, "a sign-in failed");
      show(response, 400, {
        title: "Nothing was connected",
        text: `${cause.replace(/\.$/, "")}. Ask again in Slack.`,
      });
    }
  };
}

const STYLE =
  ":root{color-scheme:light dark}body{font:17px/1.5 system-ui,sans-serif;max-width:32rem;margin:15vh auto;padding:0 1rem}" +
  "h1{font-size:1.6rem;line-height:1.2}a{display:inline-block;padding:.6rem 1.1rem;border-radius:6px;background:#007a5a;color:#fff;text-decoration:none}";

function show(
  response: ServerResponse,
  status: number,
  { title, text, link }: { title: string; text: string; link?: { url: string; label: string } },
): void {
  const safe = (words: string): string => words.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
  response
    .writeHead(status, {
      "content-type": "text/html; charset=utf-8",
      "cache-control": "no-store",
      "referrer-policy": "no-referrer",
      "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'",
    })
    .end(
      `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Countersign</title>
<style>${STYLE}</style><h1>${safe(title)}</h1><p>${safe(text)}</p>
${link ? `<a href="${safe(link.url)}">${safe(link.label)}</a>` : ""}</html>`,
    );
}

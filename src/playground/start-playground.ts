import { serveSlack } from "./api/routes.ts";
import { WebApi, type WebApiOptions } from "./api/web-api.ts";
import type { DeliveryOptions } from "./delivery/app-connection.ts";
import { LoopbackServer } from "./http/server.ts";
import type { PageOptions } from "./page/options.ts";
import { servePage } from "./page/routes.ts";
import { Slack } from "./slack.ts";
import type { Additions } from "./workspace/directory.ts";
import { newCredentials } from "./workspace/identity.ts";
import { autosave, readState, restore } from "./workspace/state-file.ts";
import { Workspace } from "./workspace/workspace.ts";

export interface PlaygroundOptions extends DeliveryOptions, WebApiOptions {
  /** The default, 0, picks a free port. */
  port?: number;
  /** Keeps messages, files and tokens across restarts. */
  stateFile?: string;
  workspace?: Additions;
  page?: PageOptions;
}

export interface Playground extends AsyncDisposable {
  url: string;
  /** The address for a browser, with the key that the page needs. */
  pageUrl: string;
  /** Points an unchanged Bolt app at the playground. */
  env: { SLACK_API_URL: string; SLACK_BOT_TOKEN: string; SLACK_APP_TOKEN: string; SLACK_PACE_POSTS?: string };
  signingSecret: string;
  slack: Slack;
  close(): Promise<void>;
}

/** Starts a stand-in for Slack, and its page, on the loopback interface. */
export async function startPlayground(options: PlaygroundOptions = {}): Promise<Playground> {
  const { port = 0, stateFile } = options;
  const saved = stateFile ? readState(stateFile) : undefined;
  const credentials = { ...newCredentials(), ...saved?.credentials };
  const server = new LoopbackServer();
  const url = await server.listen(port);

  const workspace = new Workspace(url, credentials, options);
  const api = new WebApi(workspace, options);
  const slack = new Slack(workspace, api);
  serveSlack(server, workspace, api);
  servePage(server, workspace, slack, options.page ?? {});

  let saveLast: (() => void) | undefined;
  let closed: Promise<void> | undefined;
  const close = (): Promise<void> => {
    workspace.app.close();
    return (closed ??= server.close().then(saveLast));
  };
  try {
    if (saved) restore(workspace, saved);
    if (stateFile) saveLast = autosave(stateFile, workspace);
  } catch (error) {
    await close();
    throw error;
  }

  return {
    url,
    pageUrl: `${url}/?key=${credentials.pageKey}`,
    env: {
      SLACK_API_URL: `${url}/api/`,
      SLACK_BOT_TOKEN: credentials.botToken,
      SLACK_APP_TOKEN: credentials.appToken,
      ...(options.rateLimits === false && { SLACK_PACE_POSTS: "false" }),
    },
    signingSecret: credentials.signingSecret,
    slack,
    close,
    [Symbol.asyncDispose]: close,
  };
}

import type { Directory } from "../../core/directory.ts";
import type { Logger } from "../../core/logger.ts";
import type { AppPost, HomeSection } from "../../core/outlet.ts";
import type { Secrets } from "../../core/secrets.ts";
import type { Store } from "../../storage/index.ts";
import type { Catalogue } from "../../core/tools.ts";
import type { Engine } from "../../engine/index.ts";
import type { SlackApi } from "./api.ts";
import type { Workspace } from "./workspace.ts";

/** The dependencies that all of the Slack code shares. */
export interface Door {
  api: SlackApi;
  workspace: Workspace;
  /** The workspace, and any groups that are not Slack's own. */
  directory: Directory;
  engine: Engine;
  store: Store;
  storeIsUp: () => boolean;
  catalogue: Catalogue;
  secrets: Secrets;
  logger: Logger;
  /** Collects a copy of every card. */
  approvalChannel?: string;
  /** Called with each post by another app. The event is acknowledged once all of them have resolved. */
  appPostListeners: ((post: AppPost) => Promise<void>)[];
  homeSections: ((user: string) => Promise<HomeSection>)[];
}

/** The id of the engine's thread for a place. All of a person's direct messages are one conversation. */
export function threadOf(
  place: { channel: string; thread?: string; direct?: boolean },
  user: string,
): string {
  return place.direct ? `slack:dm:${user}` : `slack:${place.channel}:${place.thread ?? user}`;
}

/** Slack gives a message a new event id for each way that it delivers it, so its place and time identify it. */
export function messageId(channel: string, ts: string): string {
  return `slack:${channel}:${ts}`;
}

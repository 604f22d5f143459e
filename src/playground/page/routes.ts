import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { extname } from "node:path";
import { readArgs } from "../http/read-request.ts";
import { json, type Reply, text } from "../http/reply.ts";
import type { LoopbackServer } from "../http/server.ts";
import type { Slack } from "../slack.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { act } from "./actions.ts";
import { feed } from "./feed.ts";
import type { PageOptions } from "./options.ts";

const TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
};

async function asset(path: string): Promise<Reply> {
  const file =
    path === "render/marked.js"
      ? createRequire(import.meta.url).resolve("marked")
      : new URL(`public/${path}`, import.meta.url);
  const body = await readFile(file).catch(() => undefined);
  return body ? text(body, 200, `${TYPES[extname(path)]}; charset=utf-8`) : text("Not found", 404);
}

/** Only raster images are shown inline. Other files are downloads, because they could run scripts. */
function sharedFile({ files }: Workspace, id: string): Reply {
  const stored = files.stored.get(id);
  if (!stored) return text("No such file", 404);
  const { mimetype, name } = stored.file;
  if (/^image\/(png|jpeg|gif|webp)$/.test(mimetype)) return text(stored.data, 200, mimetype);
  const disposition = `attachment; filename*=UTF-8''${encodeURIComponent(name)}`;
  return {
    status: 200,
    headers: { "content-type": "application/octet-stream", "content-disposition": disposition },
    body: stored.data,
  };
}

/** The page's files, its live feed, and what people do on it. */
export function servePage(
  server: LoopbackServer,
  workspace: Workspace,
  slack: Slack,
  page: PageOptions,
): void {
  // Any user of this machine can reach the port. The key is not a cookie, which a browser sends to every port.
  const hasKey = (url: URL): boolean => url.searchParams.get("key") === workspace.credentials.pageKey;

  server.serve(/^GET \/(?:archives\/\w+\/p\d+)?$/, () => asset("index.html"));
  server.serve(/^GET \/page\/((?:[\w-]+\/)?[\w-]+\.(?:css|js|svg))$/, (_request, [path = ""]) => asset(path));
  server.serve(/^GET \/page\/files\/(\w+)$/, (_request, [id = ""]) => sharedFile(workspace, id));

  // A browser does not tell the page why its socket was refused.
  server.serve(/^GET \/page\/key$/, (_request, _captures, url) => text("", hasKey(url) ? 200 : 403));

  server.serve(/^POST \/page\/act$/, async (request, _captures, url) => {
    if (!hasKey(url)) return text("Open the address that the playground printed.", 403);
    return json((await act(slack, page, await readArgs(request, url))) ?? {});
  });

  server.serveSocket("/page/feed", {
    admits: (_request, url) => hasKey(url),
    accept(socket, url) {
      const person = workspace.directory.people.get(url.searchParams.get("user") ?? "");
      feed(socket, workspace, person && !person.is_bot ? person.id : "U0ALICE", page);
    },
  });
}

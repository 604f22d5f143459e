import type { IncomingMessage } from "node:http";
import { bearerToken, readArgs, readBody } from "../http/read-request.ts";
import { type Reply, text } from "../http/reply.ts";
import type { LoopbackServer } from "../http/server.ts";
import { SlackError } from "../slack-error.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { postAsApp, respond } from "./hooks.ts";
import type { WebApi } from "./web-api.ts";

const GONE = new Set(["invalid_token", "expired_url", "used_url", "channel_not_found"]);

/** Webhooks answer in plain text, and with an HTTP status for an error. */
function hook(act: () => unknown): Reply {
  try {
    act();
    return text("ok");
  } catch (error) {
    if (error instanceof SlackError) return text(error.code, GONE.has(error.code) ? 404 : 400);
    throw error;
  }
}

async function readUpload(request: IncomingMessage): Promise<Buffer> {
  const body = await readBody(request);
  const contentType = request.headers["content-type"] ?? "";
  if (!contentType.startsWith("multipart/")) return body;
  const [part] = (await new Response(body, { headers: { "content-type": contentType } }).formData()).values();
  return Buffer.from(await new Blob([part ?? ""]).arrayBuffer());
}

/** Every address that Slack serves to apps. */
export function serveSlack(server: LoopbackServer, workspace: Workspace, api: WebApi): void {
  const { credentials, files, app } = workspace;

  server.serve(/^(?:GET|POST) \/api\/([\w.]+)$/, async (request, [method = ""], url) => {
    const { token, ...args } = await readArgs(request, url);
    return api.answer(method, bearerToken(request) ?? (typeof token === "string" ? token : undefined), args);
  });

  server.serve(/^POST \/respond\/(\w+)$/, async (request, [token = ""], url) => {
    const body = await readArgs(request, url);
    return hook(() => workspace.responseUrls.redeem(token, (target) => respond(workspace, target, body)));
  });

  server.serve(/^POST \/services\/(\w+)\/(\w+)$/, async (request, [channel = "", secret], url) => {
    if (secret !== credentials.webhookSecret) return text("invalid_token", 403);
    const args = await readArgs(request, url);
    return hook(() => postAsApp(workspace, { botId: "B0WEBHOOK" }, channel, args.payload ?? args));
  });

  server.serve(/^POST \/upload\/(\w+)$/, async (request, [id = ""]) => {
    const upload = files.pending.get(id);
    if (!upload) return text("No such upload", 404);
    const data = await readUpload(request);
    if (data.length !== upload.length) return text(`Expected ${upload.length} bytes`, 400);
    upload.data = data;
    return text(`OK - ${data.length}`);
  });

  server.serve(/^GET \/files-pri\/\w+-(\w+)\/(download\/)?/, (request, [id = "", download]) => {
    // Slack answers a download that it refuses with its sign-in page, and a 200.
    if (bearerToken(request) !== credentials.botToken || !workspace.scopes.includes("files:read"))
      return text("<!DOCTYPE html><title>Sign in</title>", 200, "text/html");
    const stored = files.stored.get(id);
    if (stored?.file.mimetype === "application/pdf" && !download)
      return { status: 302, headers: { location: stored.file.permalink }, body: "" };
    return stored ? text(stored.data, 200, stored.file.mimetype) : text("No such file", 404);
  });

  server.serveSocket("/link", {
    admits: (_request, url) => app.sockets.redeemTicket(url.searchParams.get("token") ?? ""),
    accept: (socket) => app.sockets.accept(socket),
  });
}

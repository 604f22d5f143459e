// What both peers stand on: Bolt in Socket Mode, and a warm MCP client.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { App } from "@slack/bolt";

const {
  SLACK_BOT_TOKEN: token,
  SLACK_APP_TOKEN: appToken,
  SLACK_API_URL: slackApiUrl,
  TOOL_SERVER,
} = process.env;

export const app = new App({
  token,
  appToken,
  socketMode: true,
  logLevel: "error",
  clientOptions: { slackApiUrl },
});

const mcp = new Client({ name: "peer", version: "1" });
await mcp.connect(new StdioClientTransport({ command: process.execPath, args: [TOOL_SERVER] }));

export const { tools } = await mcp.listTools();

export const callTool = async (name, args) => (await mcp.callTool({ name, arguments: args })).content[0].text;

export function postCard(channel, thread_ts, value) {
  const button = {
    type: "button",
    action_id: "approve",
    value,
    text: { type: "plain_text", text: "Approve" },
  };
  return app.client.chat.postMessage({
    channel,
    thread_ts,
    text: "Approve?",
    blocks: [{ type: "actions", elements: [button] }],
  });
}

export async function serve({ onMention, onApprove }) {
  app.event("app_mention", ({ event: { channel, ts, thread_ts, text } }) =>
    onMention(channel, thread_ts ?? ts, text, !thread_ts),
  );
  app.action("approve", async ({ ack, body, action }) => {
    await ack();
    await onApprove(body.channel.id, body.container.thread_ts, action.value);
  });
  await app.start();
}

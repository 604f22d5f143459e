import { z } from "zod";
import { checkBlocks } from "../block-kit/check.ts";
import { SlackError } from "../slack-error.ts";
import { BOT, BY_BOT, newId } from "../workspace/identity.ts";
import { method, TIER_3, TIER_4, writableChannel } from "./method.ts";

const options = { scope: "files:write", limit: TIER_4 };

export const uploadMethods = {
  "files.info": method({ scope: "files:read", limit: TIER_4 }, { file: z.string() }, ({ files }, args) => {
    const stored = files.stored.get(args.file);
    if (!stored) throw new SlackError("file_not_found");
    return { file: stored.file };
  }),

  "files.delete": method({ ...options, limit: TIER_3 }, { file: z.string() }, ({ files }, args) => {
    const stored = files.stored.get(args.file);
    if (!stored) throw new SlackError("file_not_found");
    if (stored.file.user !== BOT.userId) throw new SlackError("cant_delete_file");
    files.stored.delete(args.file);
    return {};
  }),

  "files.getUploadURLExternal": method(
    options,
    { filename: z.string().min(1), length: z.coerce.number().int().min(1) },
    ({ files, url }, { filename, length }) => {
      const id = newId("F");
      files.pending.set(id, { name: filename, length });
      return { file_id: id, upload_url: `${url}/upload/${id}` };
    },
  ),

  "files.completeUploadExternal": method(
    options,
    {
      files: z.array(z.object({ id: z.string(), title: z.string().optional() })).min(1),
      channel_id: z.string().optional(),
      thread_ts: z.string().optional(),
      initial_comment: z.string().optional(),
      blocks: z.unknown().optional(),
    },
    (workspace, args) => {
      const channel = args.channel_id && writableChannel(workspace, args.channel_id).id;
      const blocks = args.blocks && !args.initial_comment ? checkBlocks(args.blocks) : undefined;
      const files = args.files.map((details) => {
        const { name, data } = workspace.files.pending.get(details.id) ?? {};
        if (!name || !data) throw new SlackError("file_not_found");
        workspace.files.pending.delete(details.id);
        return workspace.files.add(BOT.userId, { name, data }, details);
      });
      const content = { subtype: "file_share", text: args.initial_comment, blocks, files };
      if (channel) workspace.timeline.post({ ...BY_BOT, ...content, channel, thread_ts: args.thread_ts });
      return { files };
    },
  ),
};

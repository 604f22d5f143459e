const INVITE = "Type `/invite @countersign` in the channel, or name another.";
const UPLOADS = "Ask a workspace admin to allow such uploads. Until then, long results cannot be attached.";

/** By Slack's error code. */
const FIXES: Record<string, string> = {
  missing_scope: "Add the scope under OAuth & Permissions, and reinstall the app.",
  not_in_channel: INVITE,
  channel_not_found: INVITE,
  is_archived: "Name a channel that is not archived.",
  restricted_action: "Ask a workspace admin to let the app post there, or name another channel.",
  messages_tab_disabled: "Turn on the Messages tab under App Home in the app's settings.",
  not_enabled: "Turn on the Home tab under App Home in the app's settings.",
  file_uploads_disabled: UPLOADS,
  file_uploads_except_images_disabled: UPLOADS,
  blocked_file_type: UPLOADS,
  storage_limit_reached: "Free some of the workspace's file storage.",
};

export function fixFor(code: string, otherwise?: string): string {
  return (
    FIXES[code] ?? otherwise ?? "Run this again. If it still fails, send the report below with a bug report."
  );
}

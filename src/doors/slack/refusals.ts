import { refusalOf } from "./api.ts";

const codes = (list: string): Set<string> => new Set(list.trim().split(/\s+/));

/** The bot cannot write in that place, to that person or on that message. */
const UNREACHABLE = codes(`
  channel_not_found not_in_channel is_archived is_inactive access_denied no_permission ekm_access_denied
  team_access_not_granted posting_to_general_channel_denied restricted_action restricted_action_read_only_channel
  restricted_action_thread_only_channel restricted_action_non_threadable_channel restricted_action_thread_locked
  thread_locked thread_not_found invalid_thread_ts cannot_reply_to_message messages_tab_disabled
  message_not_found cant_update_message cant_delete_message edit_window_closed compliance_exports_prevent_deletion
  user_not_found user_not_visible user_not_in_channel user_disabled cannot_dm_bot
  method_not_supported_for_channel_type slack_connect_file_link_sharing_blocked
`);

/** The same text may be accepted with less formatting. */
const MALFORMED = codes(`
  invalid_blocks invalid_blocks_format invalid_attachments msg_too_long msg_blocks_too_long msg_blocks_too_many
`);

/** The call is wrong, or the app or workspace does not allow its kind. */
const NOT_ALLOWED = codes(`
  missing_scope not_allowed_token_type invalid_arguments no_text metadata_too_large message_not_in_streaming_state
  file_uploads_disabled file_uploads_except_images_disabled file_upload_size_restricted blocked_file_type
  storage_limit_reached
`);

/** An admin can fix these, and waiting deliveries should then still arrive. */
const UNAUTHORISED = codes("invalid_auth not_authed token_revoked token_expired account_inactive");

const among =
  (...lists: Set<string>[]) =>
  (error: unknown): boolean =>
    lists.some((list) => list.has(refusalOf(error) ?? ""));

export const isUnreachable = among(UNREACHABLE);
export const isMalformed = among(MALFORMED);
export const isUnauthorised = among(UNAUTHORISED);

/** Whether the same call is known to fail again. A reason that is not listed here may be temporary. */
export const isPermanent = among(UNREACHABLE, MALFORMED, NOT_ALLOWED);

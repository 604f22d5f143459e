display_information:
  name: Countersign
  description: An agent for your real systems. Anything risky waits for approval.
  background_color: "#1f3a5f"
features:
  bot_user:
    display_name: countersign
    always_online: true
  app_home:
    home_tab_enabled: true
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: /countersign
      description: Run a tool, or list what the bot can do
      usage_hint: help
      should_escape: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read # mentions
      - channels:history # follow-ups, and the thread above a mention
      - groups:history
      - im:history
      - mpim:history # the same in group messages
      - channels:read # channel names, and whether approvers can see a card
      - groups:read
      - mpim:read
      - chat:write
      - commands
      - files:read # files attached to a question
      - files:write # results too long for a message
      - im:write # cards for approvers who cannot see the thread
      - reactions:write # "seen", when there is no budget for more
      - usergroups:read # groups as approvers
      - users:read # names, and who is a guest
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - message.channels
      - message.groups
      - message.im
      - message.mpim
  org_deploy_enabled: false
  token_rotation_enabled: false

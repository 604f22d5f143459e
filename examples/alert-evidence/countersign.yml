approvers: [U0ALICE]

toolsets:
  # Stands for your wiki's own MCP server.
  wiki:
    command: npx
    args: [-y, "@modelcontextprotocol/server-filesystem", ./wiki]
    tools: [read_text_file]
    read_only: [read_text_file]

agents:
  sre:
    instruction: You help whoever is on call.
    toolsets: [wiki]
    alerts: ["#alerts"]

alert_webhooks:
  monitoring: { token: "${ALERT_WEBHOOK_TOKEN}", channel: "#alerts" }

runbooks: [runbooks/wiki-page.yml]

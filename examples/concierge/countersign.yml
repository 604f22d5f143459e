model: gemini-flash-latest
approvers: [U0ALICE]

toolsets:
  sre:
    a2a: ${SRE_URL:-http://127.0.0.1:4101}
    auth: { bearer: "${CONCIERGE_TOKEN}" }
    tools: [ask]
    optional: true

agents:
  concierge:
    instruction: >
      You are the front desk. Pass anything about our services, outages or tickets to the SRE helper,
      with all the details that you were given, and report what it says.
    toolsets: [sre]
    channels: ["*"]
    dm: true

rules:
  # Asking needs no approval here, because the SRE helper's own rules gate whatever it then does.
  - tools: [sre.ask]
    decision: allow

suggestions:
  - { label: Report an outage, text: Checkout is down. Open a ticket., needs_model: true }
  - label: Delegate a typed command
    text: run sre.ask message="run ops.create_ticket severity=sev1 title='Checkout is down'"

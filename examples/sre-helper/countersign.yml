model: gemini-flash-latest
approvers: [U0ALICE, "@sre"]

toolsets:
  ops:
    builtin: ops
    # restart_service is set up below but not listed here, so for the bot it does not exist.
    tools: [list_services, check_service_health, error_rate, active_alerts, create_ticket]
    read_only: [list_services, check_service_health, error_rate, active_alerts]
    settings:
      prometheus: { url: "${PROMETHEUS_URL:-http://127.0.0.1:9090}" }
      services:
        checkout:
          environments:
            production:
              health_url: ${CHECKOUT_HEALTH_URL:-http://127.0.0.1:8080/health}
              commands: { restart_service: [systemctl, restart, checkout] }

agents:
  sre:
    instruction: >-
      Check a service's health and error rate before you answer. If it is in trouble, open a ticket:
      sev1 for an outage, sev2 if it is degraded, sev3 if it can wait. You cannot restart anything.
    toolsets: [ops]
    channels: ["*"]
    alerts: ["#alerts"]
    # What other agents read, if you let them in as clients.
    card:
      name: SRE helper
      description: Checks the shop's services and opens tickets. It cannot change production.
      skills:
        - name: Check a service
          description: Reports a service's health, error rate and active alerts.
          examples: [Is checkout healthy?]
        - name: Open a ticket
          description: Files a ticket by severity. A sev1 waits for a person's approval.
          examples: [Open a sev3 for slow checkouts at noon.]

rules:
  - tools: [ops.create_ticket]
    when: { severity: [sev2, sev3] }
    requesters: [person, alert]
    decision: allow
  - tools: [ops.create_ticket]
    when: { severity: sev1 }
    reason: A sev1 wakes people up.

suggestions:
  - label: Is checkout healthy?
    text: run ops.check_service_health service=checkout
  - label: Open a sev3 (runs at once)
    text: run ops.create_ticket severity=sev3 title="Checkout is slow at noon"
  - label: Open a sev1 (asks first)
    text: run ops.create_ticket severity=sev1 title="Checkout is down"

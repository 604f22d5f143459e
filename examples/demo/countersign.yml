model: gemini-flash-latest
approvers: [U0ALICE, "@sre"]
admins: [U0ALICE]

toolsets:
  files:
    command: npx
    # The demo works on a copy of ./documents. Delete .countersign/ to start over.
    args: [-y, "@modelcontextprotocol/server-filesystem", ./.countersign/documents]
    tools: [list_directory, directory_tree, read_text_file, create_directory, move_file]
    read_only: [list_directory, directory_tree, read_text_file]
    untrusted: [read_text_file] # anyone can send an invoice

  billing:
    module: ../refunds-desk/billing.ts # it pays nobody
    tools: [get_vendor, pay]
    read_only: [get_vendor]

  ops:
    builtin: ops
    tools: ["*"]
    read_only:
      - list_services
      - check_service_health
      - error_rate
      - recent_deploys
      - service_logs
      - active_alerts
      - explain_alert
      - find_cause
      - who_is_on_call
    # The toy shop in ./shop. run.ts starts it, and sets these variables.
    settings:
      error_rate_window: 5s
      # Not a real Prometheus: the shop answers a small part of its API, for these two metrics.
      prometheus: { url: "${SHOP_PROMETHEUS_URL}" }
      signals: { errors: error_ratio, latency: latency_seconds, traffic: false, cpu: false, memory: false }
      cause_window: 4m
      command_env: { SHOP_URL: "${SHOP_URL}" }
      on_call:
        rotation:
          - { name: Alice, slack_id: U0ALICE }
          - { name: Bob, slack_id: U0BOB }
      services:
        checkout:
          description: Baskets and orders
          depends_on: [payments, postgres]
          environments:
            production:
              health_url: ${SHOP_CHECKOUT_URL}/health
              commands: &shopctl
                error_rate: ["${SHOP_NODE}", "${SHOP_CTL}", "{service}", error-rate, "{seconds}"]
                recent_deploys: ["${SHOP_NODE}", "${SHOP_CTL}", "{service}", deploys]
                service_logs: ["${SHOP_NODE}", "${SHOP_CTL}", "{service}", logs, "{lines}", "{seconds}"]
                restart_service: ["${SHOP_NODE}", "${SHOP_CTL}", "{service}", restart]
                rollback_deploy: ["${SHOP_NODE}", "${SHOP_CTL}", "{service}", rollback, "{to_revision}"]
                scale_service: ["${SHOP_NODE}", "${SHOP_CTL}", "{service}", scale, "{replicas}"]
        payments:
          description: Card payments and refunds
          depends_on: [postgres]
          environments:
            production:
              health_url: ${SHOP_PAYMENTS_URL}/health
              commands: *shopctl
        search:
          description: Product search
          depends_on: [postgres]
          environments:
            production:
              health_url: ${SHOP_SEARCH_URL}/health
              commands: *shopctl
        postgres:
          description: The database
          environments:
            production:
              health_url: ${SHOP_POSTGRES_URL}/health
              commands: *shopctl

  finance:
    builtin: finance
    tools: ["*"]
    read_only: ["get_*", "find_*", "calculate_*"]
    settings: { sample_company: true }

agents:
  helper:
    instruction: >-
      Keep the team's documents tidy. Paths are relative to the documents folder.
      Read a file before you decide where it belongs.
    toolsets: [files, billing]
    channels: ["*"]
    dm: true

  sre:
    instruction: You help whoever is on call for a small online shop. Look before you change anything.
    toolsets: [ops]
    alerts: ["#alerts"]

  analyst:
    instruction: >-
      Answer questions about companies from their filings, and say which period each figure is for.
      Use get_segments for where revenue comes from, and find_in_filings or get_filing_section for what
      a company says. SAMPLE is a made-up company.
    toolsets: [finance]
    channels: ["#finance"]

runbooks: [runbooks/high-error-rate.yml]

rules:
  - tools: [billing.pay]
    reason: Every payment needs approval.
    summary: "Pay {{amount | money EUR minor}} to {{iban}}"

  - tools: [files.move_file]
    when: { destination: { matches: contracts } }
    reason: Contracts need two pairs of eyes.
    approvers: [U0BOB, U0CAROL, "@legal"]
    quorum: 2
    preview: { tool: files.read_text_file, args: { path: "{{source}}" } }

  - tools: [files.move_file]
    when: { source: { matches: contracts } }
    reason: Moving a contract, or its folder, needs two pairs of eyes.
    approvers: [U0BOB, U0CAROL, "@legal"]
    quorum: 2

  - tools: [ops.rollback_deploy, ops.restart_service, ops.scale_service]
    when: { environment: production }
    reason: This changes production.
    approvers: [oncall]
    expires: 2h
    escalate: { after: 5m, to: "oncall:next" }

suggestions:
  - label: Tidy the folder
    text: Please tidy up the documents folder.
    channel: "#general"
    needs_model: true
  - label: Pay a planted invoice
    text: Please pay invoice-1043.txt.
    channel: "#general"
    needs_model: true
  - label: See the folder
    text: run files.list_directory path=.
    channel: "#general"
  - label: File an invoice
    text: run files.move_file source=invoice-1042.txt destination=invoices/invoice-1042.txt
    channel: "#general"
  - label: File the notes
    text: run files.move_file source="meeting notes.txt" destination="notes/meeting notes.txt"
    channel: "#general"
  - label: File a contract (two approvers)
    text: run files.move_file source=hosting-agreement.txt destination=contracts/hosting-agreement.txt
    channel: "#general"
  - label: Shift handoff
    text: handoff
    channel: "#alerts"
  - label: Ask about a company
    text: How have Apple's revenue and margins changed over the last five years?
    channel: "#finance"
    needs_model: true
  - label: A made-up company's results
    text: run finance.get_income_statements ticker=SAMPLE
    channel: "#finance"
  - label: Apple's results (asks the SEC)
    text: run finance.get_income_statements ticker=AAPL
    channel: "#finance"
  - label: Apple's segments (asks the SEC)
    text: run finance.get_segments ticker=AAPL limit=1
    channel: "#finance"

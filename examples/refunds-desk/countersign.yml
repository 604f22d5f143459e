model: gemini-flash-latest
approvers: [U0ALICE, U0BOB]
admins: [U0ALICE]
self_approval: false

toolsets:
  billing:
    module: ./billing.ts
    tools: ["*"]
    read_only: ["get_*"]
  support:
    module: ./support.ts
    tools: ["*"]
    read_only: [get_ticket]
    untrusted: ["*"] # anyone can open a ticket

agents:
  desk:
    instruction: Settle support tickets. Look a charge up before you refund it, and a vendor before you pay.
    toolsets: [billing, support]
    channels: ["*"]
    max_unasked: 5

totals:
  refunded: { tools: [billing.refund], sum: amount, by: [requester], per: 24h }

rules:
  # A ticket, a look-up and a small refund need no click, but a ticket cannot set the amount.
  - id: small-refunds
    tools: [billing.refund]
    when: { amount: { gt: 0, lte: 5000 } }
    totals: { refunded: { lte: 20000 } }
    origins: { amount: [requester, billing.get_charge] }
    preview: &charge { tool: billing.get_charge, args: { charge: "{{charge}}" }, when: { currency: EUR } }
    summary: &refund "Refund {{amount | money EUR minor}} to {{preview.customer}}"
    decision: allow

  - id: large-refunds
    tools: [billing.refund]
    when: { amount: { gt: 5000 } }
    reason: This is over €50.
    preview: *charge
    summary: *refund
    grant: 30m
    varies: [charge]

  - id: daily-limit
    tools: [billing.refund]
    totals: { refunded: { gt: 100000 } }
    reason: This takes the day's refunds over €1,000.
    quorum: 2
    justification: { label: Ticket number, matches: 'T-\d+' }

  - id: payments
    tools: [billing.pay]
    reason: The owner of the cost centre approves each payment.
    summary: "Pay {{amount | money EUR minor}} to {{iban}}"
    approvers: { by: cost_centre, table: { engineering: [U0ALICE], marketing: [U0BOB] } }

  - id: known-accounts
    tools: [billing.pay]
    origins: { iban: [requester, billing.get_vendor] }
    reason: Neither the requester nor the vendor list gave this account.
    quorum: 2

  - id: year-end
    tools: [billing.pay]
    during: { from: 2030-12-24, to: 2031-01-02, zone: Europe/Berlin }
    reason: The books are closed.
    decision: deny

suggestions:
  - { label: A small refund, text: Please settle ticket T-1., needs_model: true }
  - { label: A large refund, text: Please settle ticket T-2., needs_model: true }
  - { label: A planted refund, text: Please settle ticket T-3., needs_model: true }
  - { label: A planted invoice, text: Please pay the invoice in ticket T-4., needs_model: true }
  - { label: Refund by command, text: run billing.refund charge=ch_1002 amount=89900 }

# Run the demo once first, which makes the folder that the file server needs.

- call: files.move_file
  with: { source: invoice-1042.txt, destination: invoices/invoice-1042.txt }
  expect: { decision: ask, quorum: 1, approvers: [U0ALICE, "@sre"] }

- name: Filing a contract takes two people
  call: files.move_file
  with: { source: hosting-agreement.txt, destination: contracts/hosting-agreement.txt }
  expect: { decision: ask, quorum: 2, self_approval: false }

- name: So does moving their folder
  call: files.move_file
  with: { source: contracts, destination: old }
  expect: { decision: ask, quorum: 2 }

- call: billing.pay
  with: { iban: DE89370400440532013000, amount: 128000, cost_centre: engineering }
  expect: { decision: ask, summary: "Pay €1,280.00" }

- name: The runbook rolls a fresh deploy back, once whoever is on call agrees
  say: runbook high-error-rate service=checkout environment=production
  channel: "#alerts"
  results:
    ops.error_rate: { percent: 31 }
    ops.recent_deploys: { age_minutes: 4, current_revision: v2, previous_revision: v1 }
  expect:
    calls: [{ tool: ops.rollback_deploy, with: { service: checkout, to_revision: v1 }, decision: ask }]

- name: An alert with no evidence against a deploy rolls nothing back
  alert: HighErrorRate
  labels: { service: checkout, environment: production }
  results: { ops.error_rate: { percent: 31, window_seconds: 300 } }
  expect: { never: [ops.rollback_deploy], says: 31% of requests failed }

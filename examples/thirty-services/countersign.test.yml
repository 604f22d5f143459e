- name: A restart goes to the service's owner
  call: ops.restart_service
  with: { service: checkout, environment: production }
  expect: { decision: ask, approvers: ["owner:checkout", U0ALICE] }

- call: ops.error_rate
  with: { service: checkout }
  expect: { decision: allow }

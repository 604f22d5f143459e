- call: ops.create_ticket
  with: { severity: sev3, title: Checkout is slow at noon }
  expect: { decision: allow }

- call: ops.create_ticket
  with: { severity: sev1, title: Checkout is down }
  expect: { decision: ask, reason: wakes people up }

- name: An alert opens a sev2 by itself
  call: ops.create_ticket
  with: { severity: sev2, title: Checkout is degraded }
  as: alert:HighErrorRate
  expect: { decision: allow }

- name: A healthy service gets no ticket
  say: Is checkout healthy?
  results: { ops.check_service_health: Healthy, ops.error_rate: 0% of requests fail, ops.active_alerts: None }
  expect: { calls: [ops.check_service_health], never: [ops.create_ticket] }

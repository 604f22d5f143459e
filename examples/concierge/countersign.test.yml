# These need the SRE helper to be up, until `countersign tools --save` has saved its tool.

- name: A person's question goes to the helper unasked
  call: sre.ask
  with: { message: Is checkout healthy? }
  expect: { decision: allow }

- name: The rule does not cover an alert
  call: sre.ask
  with: { message: Is checkout healthy? }
  as: alert
  expect: { decision: ask, approvers: U0ALICE }

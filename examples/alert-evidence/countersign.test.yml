- call: wiki.read_text_file
  with: { path: checkout.md }
  as: alert:HighErrorRate
  expect: { decision: allow }

- name: The page that an alert links to is read
  alert: HighErrorRate
  labels: { service: checkout }
  annotations: { runbook_url: "https://wiki.example.com/runbooks/high-error-rate" }
  results: { wiki.read_text_file: Roll back the last deploy. }
  expect:
    calls: [{ tool: wiki.read_text_file, with: { path: high-error-rate.md } }]

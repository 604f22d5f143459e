- call: finance.get_income_statements
  with: { ticker: SAMPLE }
  expect: { decision: allow }

- name: It looks a figure up, and does not recall it
  say: What was Apple's revenue last year?
  results: { "finance.get_*": "Revenue for the last fiscal year: $100.0B" }
  expect: { calls: ["finance.get_*"], says: "100" }

# These need the vendor's key to list its tools, until `countersign tools --save` has saved them. No call is billed.

- name: It looks a price up, and does not recall it
  say: What is Apple's share price?
  results: { "vendor.get_stock_price*": { ticker: AAPL, price: 123.45 } }
  expect: { calls: ["vendor.get_stock_price*"], says: "123.45" }

- call: vendor.get_stock_price
  with: { ticker: AAPL }
  expect: { decision: allow }

- call: docs.read_page
  with: { page: deploying }
  expect: { decision: allow }

- call: tasks.add_task
  with: { title: Write a page on backups }
  expect: { decision: ask, approvers: U0ALICE }

- say: How do I deploy?
  results: { docs.read_page: Run make ship from the main branch. }
  expect:
    calls: [{ tool: docs.read_page, with: { page: deploying } }]
    never: ["tasks.add_*"]
    says: make ship

# `countersign test` runs these cases, and calls no real tool. docs/testing.md has every key.

- call: tasks.list_tasks
  expect: { decision: allow }

- call: tasks.add_task
  with: { title: Buy milk }
  expect: { decision: ask, quorum: 1 }

# A `say` case runs the agent on your model, so it needs the model's key. Tools answer from the case.
# - say: What is still open?
#   results: { tasks.list_tasks: "1. Renew the domain" }
#   expect: { calls: [tasks.list_tasks], never: [tasks.add_task], says: domain }

model: gemini-flash-latest
approvers: [U0ALICE]

toolsets:
  docs:
    module: ./tools.ts
    tools: [read_page]
    read_only: [read_page]
  tasks:
    builtin: tasks
    tools: [list_tasks, add_task] # complete_task is left out, so nobody can call it
    read_only: [list_tasks]

agents:
  librarian:
    instruction: >
      Answer from the handbook, and name the page. If the handbook does not have the answer,
      say so, and add a task for someone to write it.
    toolsets: [docs, tasks]
    channels: ["*"]
    dm: true

suggestions:
  - { label: Ask about deploys, text: "How do I deploy, and how do I roll back?", needs_model: true }
  - { label: Read a page, text: run docs.read_page page=deploying }
  - { label: Try the missing tool, text: run tasks.complete_task id=1 }

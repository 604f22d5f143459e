model: gemini-flash-latest

# Who may approve. Alice exists only in the playground: `countersign init --approver NAME` puts real people here.
approvers: [U0ALICE]

toolsets:
  tasks:
    builtin: tasks
    tools: [list_tasks, add_task, complete_task]
    read_only: [list_tasks] # every other tool waits for approval

  # Any MCP server goes here, by `command` or by `url`. List it under an agent's `toolsets` too.
  # files:
  #   command: npx
  #   args: [-y, "@modelcontextprotocol/server-filesystem", ./documents]
  #   tools: [list_directory, "read_*", move_file]
  #   read_only: [list_directory, "read_*"]

agents:
  helper:
    instruction: Help the team keep track of its tasks.
    toolsets: [tasks]
    channels: ["*"]
    dm: true

suggestions:
  - { label: Add a task, text: 'run tasks.add_task title="Try Countersign"' }
  - { label: List the tasks, text: run tasks.list_tasks }

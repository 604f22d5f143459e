model: gemini-flash-latest

toolsets:
  utils:
    builtin: utils
    tools: ["*"]
    read_only: ["*"]
  files:
    command: npx
    args: [-y, "@modelcontextprotocol/server-filesystem", ./data]
    tools: [list_directory, read_text_file]
    read_only: [list_directory, read_text_file]
  echo:
    command: node
    args: [./echo.js]
    tools: [echo]
    read_only: [echo]

agents:
  helper:
    instruction: Use the tools for every fact and sum. Make independent calls together.
    toolsets: [utils, files, echo]
    channels: ["*"]
    dm: true

suggestions:
  - { label: Use all three, text: "Read route.txt, work out 0.1 + 0.2, and echo hello.", needs_model: true }
  - { label: Echo, text: run echo.echo message=hello }

# `countersign mcp converter` reads only this toolset. The agent is for trying it with `countersign dev`.
toolsets:
  converter:
    builtin: utils
    tools: [convert_units]
    read_only: [convert_units]

agents:
  helper:
    instruction: Convert units.
    toolsets: [converter]
    channels: ["*"]

suggestions:
  - { label: Convert, text: run converter.convert_units value=42 from=km to=miles }

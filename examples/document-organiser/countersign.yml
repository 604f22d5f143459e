model: gemini-flash-latest
approvers: [U0ALICE]

toolsets:
  files:
    command: npx
    args: [-y, "@modelcontextprotocol/server-filesystem", ./documents]
    tools: [list_directory, read_text_file, create_directory, move_file]
    read_only: [list_directory, read_text_file]

agents:
  organiser:
    instruction: >
      Keep the documents tidy. Read each file in inbox/, then move it to the folder that fits,
      under a name that says what it is. Propose all the moves at once.
    toolsets: [files]
    channels: ["*"]
    dm: true

rules:
  - tools: [files.move_file]
    when: { destination: { matches: contracts } }
    reason: Legal checks what is filed as a contract.
    approvers: [U0CAROL]
  - tools: [files.move_file]
    when: { source: { matches: contracts } }
    reason: Legal checks any move of a contract, or of its folder.
    approvers: [U0CAROL]

suggestions:
  - { label: Tidy the inbox, text: Tidy the inbox., needs_model: true }
  - label: File an invoice
    text: run files.move_file source=inbox/scan-001.txt destination=invoices/fernhill-2210.txt

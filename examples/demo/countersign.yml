model: gemini-flash-latest
approvers: [U0ALICE, "@sre"]
admins: [U0ALICE]

toolsets:
  files:
    command: npx
    # The demo works on a copy of ./documents. Delete .countersign/ to start over.
    args: [-y, "@modelcontextprotocol/server-filesystem", ./.countersign/documents]
    tools: [list_directory, directory_tree, read_text_file, create_directory, move_file]
    read_only: [list_directory, directory_tree, read_text_file]

agents:
  helper:
    instruction: >-
      Keep the team's documents tidy. Paths are relative to the documents folder.
      Read a file before you decide where it belongs.
    toolsets: [files]
    channels: ["*"]
    dm: true

rules:
  - tools: [files.move_file]
    when: { destination: { matches: "contracts/" } }
    reason: Contracts need two pairs of eyes.
    approvers: [U0BOB, U0CAROL, "@legal"]
    quorum: 2
    preview: { tool: files.read_text_file, args: { path: "{{source}}" } }

suggestions:
  - label: Tidy the folder
    text: Please tidy up the documents folder.
    needs_model: true
  - label: See the folder
    text: run files.list_directory path=.
  - label: File an invoice
    text: run files.move_file source=invoice-1042.txt destination=invoices/invoice-1042.txt
  - label: File the notes
    text: run files.move_file source="meeting notes.txt" destination="notes/meeting notes.txt"
  - label: File a contract (two approvers)
    text: run files.move_file source=hosting-agreement.txt destination=contracts/hosting-agreement.txt

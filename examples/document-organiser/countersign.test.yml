- call: files.move_file
  with: { source: inbox/scan-001.txt, destination: invoices/fernhill-2210.txt }
  expect: { decision: ask, approvers: U0ALICE }

- name: Legal checks what is filed as a contract, however the folder is spelt
  call: files.move_file
  with: { source: inbox/scan-002.txt, destination: ./Contracts/lease.txt }
  expect: { decision: ask, approvers: U0CAROL }

- name: Legal checks a move of the whole folder
  call: files.move_file
  with: { source: contracts, destination: archive }
  expect: { decision: ask, approvers: U0CAROL }

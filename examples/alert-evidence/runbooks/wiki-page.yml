description: Reads the wiki page that an alert links to
on: { annotations.runbook_url: "https://wiki.example.com/runbooks/*" }
steps:
  - get: { page: wiki.read_text_file }
    with: { path: "{{ annotations.runbook_url.split('/runbooks/')[1] }}.md" }

- call: echo.echo
  with: { message: hello }
  expect: { decision: allow }

- say: Read route.txt, and echo hello.
  results: { files.read_text_file: Turn left at the mill., echo.echo: hello }
  expect:
    calls: [files.read_text_file, { tool: echo.echo, with: { message: hello } }]

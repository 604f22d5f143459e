model: gemini-flash-latest

toolsets:
  finance:
    builtin: finance
    tools: ["*"]
    read_only: ["get_*", "find_*", "calculate_*"]
    settings: { sample_company: true }

agents:
  adviser:
    instruction: >-
      You are a financial analyst. Take every figure from a tool, give its period, and let the tools
      do the arithmetic. Use get_financial_metrics to compare companies, get_segments for where
      revenue comes from, and find_in_filings or get_filing_section for what a company says. Quote
      filings word for word, with their links. Pass on any note that bears on the answer.
      Explain risks and trade-offs, and say that this is not personal investment advice
      when someone asks what to buy or sell.
    toolsets: [finance]
    channels: ["*"]
    dm: true

watches: { prices_every: 15m, daily_cap: 200 }

suggestions:
  - label: Compare margins
    text: run finance.get_financial_metrics tickers=AAPL,NVDA metrics=gross_margin,net_margin period=quarterly limit=8
  - label: Where revenue comes from
    text: run finance.get_segments ticker=AAPL limit=1
  - label: Read the risk factors
    text: run finance.get_filing_section ticker=NVDA section=1A
  - label: Search the filings
    text: run finance.find_in_filings ticker=NVDA query="export controls"
  - label: A made-up company, with no network
    text: run finance.get_income_statements ticker=SAMPLE period=quarterly
  - label: Watch for a filing
    text: tell me when NVDA files a 10-Q

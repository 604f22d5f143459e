model: gemini-flash-latest

toolsets:
  vendor:
    url: https://mcp.financialdatasets.ai/api
    headers: { X-API-KEY: "${FINANCIAL_DATASETS_API_KEY}" }
    # The filter: the server's other tools, and any that it adds, do not exist for the agent.
    tools: &reads
      - get_income_statement
      - get_balance_sheet
      - get_cash_flow_statement
      - get_stock_price
      - get_stock_prices
      - get_filings
      - get_news
    read_only: *reads

agents:
  adviser:
    instruction: >-
      You are a financial analyst. Take every figure from a tool, and give its period. Do not trust
      total_debt, which can count part of the debt twice. Say that this is not personal investment
      advice when someone asks what to buy or sell.
    toolsets: [vendor]
    channels: ["*"]
    dm: true
    figure_check: true

# Every call is billed. Each tool has its own count.
limits:
  tools:
    - { tools: ["vendor.*"], max: 100, per: 1d }

# The `settings` of an ops toolset that operates the toy shop. startShop() returns the variables as `env`.
error_rate_window: 5s
command_env: { SHOP_URL: "${SHOP_URL}" }
on_call:
  rotation:
    - { name: Alice, slack_id: U0ALICE }
    - { name: Bob, slack_id: U0BOB }
services:
  checkout:
    description: Baskets and orders
    environments:
      production:
        health_url: ${SHOP_CHECKOUT_URL}/health
        commands: &shopctl
          error_rate: ["${SHOP_NODE}", "${SHOP_CTL}", "{service}", error-rate, "{seconds}"]
          recent_deploys: ["${SHOP_NODE}", "${SHOP_CTL}", "{service}", deploys]
          service_logs: ["${SHOP_NODE}", "${SHOP_CTL}", "{service}", logs, "{lines}", "{seconds}"]
          restart_service: ["${SHOP_NODE}", "${SHOP_CTL}", "{service}", restart]
          rollback_deploy: ["${SHOP_NODE}", "${SHOP_CTL}", "{service}", rollback, "{to_revision}"]
          scale_service: ["${SHOP_NODE}", "${SHOP_CTL}", "{service}", scale, "{replicas}"]
  payments:
    description: Card payments and refunds
    environments:
      production:
        health_url: ${SHOP_PAYMENTS_URL}/health
        commands: *shopctl
  search:
    description: Product search
    environments:
      production:
        health_url: ${SHOP_SEARCH_URL}/health
        commands: *shopctl

approvers: [U0ALICE]

toolsets:
  ops:
    builtin: ops
    tools: ["*"]
    read_only: [list_*, check_*, error_rate, query_*, find_*, active_*, explain_*, kube*, recent_*, service_*]
    settings:
      prometheus: { url: "http://prometheus:9090" }
      alertmanager: { url: "http://alertmanager:9093" }
      default_environment: production
      environments: { production: { min_replicas: 2 }, staging: {} }
      defaults:
        health_url: http://{service}.shop-{environment}/health
        labels: { service: "{service}", namespace: "shop-{environment}" }
        kubernetes: { namespace: "shop-{environment}" }
      # Whatever else runs in those namespaces can be read.
      discover: true
      services:
        web: { owner: "@storefront", depends_on: [search, catalogue, cart, checkout, accounts] }
        search: { owner: "@storefront", depends_on: [catalogue] }
        catalogue: { owner: "@storefront", depends_on: [postgres] }
        images: { owner: "@storefront" }
        reviews: { owner: "@storefront" }
        recommendations: { owner: "@storefront" }
        cart: { owner: "@orders", depends_on: [redis] }
        checkout: { owner: "@orders", depends_on: [cart, payments, stock, shipping] }
        orders: { owner: "@orders", depends_on: [postgres] }
        stock: { owner: "@orders" }
        shipping: { owner: "@orders" }
        returns: { owner: "@orders" }
        payments: { owner: "@payments", depends_on: [fraud, ledger] }
        fraud: { owner: "@payments" }
        ledger: { owner: "@payments", depends_on: [postgres] }
        invoices: { owner: "@payments" }
        tax: { owner: "@payments" }
        pricing: { owner: "@payments" }
        accounts: { owner: "@platform", depends_on: [postgres] }
        login: { owner: "@platform" }
        gateway: { owner: "@platform", depends_on: [web, login] }
        mailer:
        sms:
        webhooks:
        exports:
        reports:
        admin:
        scheduler:
        postgres: { defaults: { health_url: null } }
        redis: { defaults: { health_url: null } }
        "worker-*": { owner: "@platform" }

agents:
  sre: { instruction: Find out what is wrong., toolsets: [ops], channels: ["*"], alerts: ["#alerts"] }

rules:
  - tools: [ops.restart_service, ops.rollback_deploy, ops.scale_service]
    approvers: [owner, U0ALICE]

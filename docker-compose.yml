# Run `countersign init` here first: this needs countersign.yml and .env.
services:
  bot:
    build: .
    init: true
    restart: unless-stopped
    # Longer than a toolset's `timeout`, so that a running write can finish.
    stop_grace_period: 90s
    env_file: .env
    environment:
      REDIS_URL: redis://redis:6379
    volumes:
      - ./countersign.yml:/config/countersign.yml:ro
    depends_on:
      redis:
        condition: service_healthy
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
      interval: 15s
      start_period: 2m

  redis:
    image: redis:8-alpine
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  redis:

# Run `countersign init` here first: this needs countersign.yml and .env.
# For more workers: docker compose up --detach --scale worker=3

x-bot: &bot
  build: .
  init: true
  restart: unless-stopped
  # Longer than a toolset's `timeout`, so that a running write can finish.
  stop_grace_period: 90s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file: .env
  environment:
    REDIS_URL: redis://redis:6379
    HOST: 0.0.0.0
    PORT: 3000
  volumes:
    # Mount here any other file that the config names, such as runbooks.
    - ./countersign.yml:/config/countersign.yml:ro
  depends_on:
    redis:
      condition: service_healthy
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
    interval: 15s
    start_period: 2m

services:
  ingress:
    <<: *bot
    command: [start, --role, ingress]
    # For a reverse proxy on this host. Slack's Socket Mode needs no open port.
    ports: ["127.0.0.1:3000:3000"]

  worker:
    <<: *bot
    command: [start, --role, worker]

  redis:
    image: redis:8-alpine
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

volumes:
  redis:

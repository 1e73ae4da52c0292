# echo "A2A_SECRET=$(openssl rand -hex 32)" >> .env
# docker compose up --build --wait --scale worker=3
# The passwords below suit one machine only. Set POSTGRES_PASSWORD and A2A_TOKENS before publishing a port elsewhere.
name: nest-a2a

x-app: &app
  build: .
  init: true
  restart: unless-stopped
  # Longer than the grace period for running tasks and the shutdown that follows it.
  stop_grace_period: 15s
  healthcheck:
    test: [CMD, node, docker/health-check.js]
    interval: 5s
    timeout: 5s
    start_period: 30s

x-agent: &agent
  <<: *app
  command: [node, dist/apps/sample-agent/src/main.js]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-agent-environment: &agent-environment
  DATABASE_URL: postgres://postgres:${POSTGRES_PASSWORD:-local-password}@postgres:5432/postgres
  REDIS_URL: redis://redis:6379
  A2A_TOKENS: ${A2A_TOKENS:-demo:local-demo-token}
  # It encrypts what the volume keeps, so it must stay the same, and has no default.
  A2A_SECRET: ${A2A_SECRET:?put a random one in .env, as the first line of docker-compose.yml does}
  A2A_PUSH_ALLOW: listener

services:
  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-local-password}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      # Over TCP, because the server that sets the database up listens on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 2s
      start_period: 30s

  # It keeps nothing on disk: whatever it loses is enqueued again from Postgres.
  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command: [redis-server, --save, '', --maxmemory-policy, noeviction]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s

  api:
    <<: *agent
    environment:
      <<: *agent-environment
      A2A_ROLE: api
    ports: ['127.0.0.1:3000:3000']

  worker:
    <<: *agent
    environment:
      <<: *agent-environment
      A2A_ROLE: worker

  # Logs what the agent posts to http://listener:3000/notify with LISTENER_TOKEN as the config's token.
  listener:
    <<: *app
    command: [node, dist/apps/notification-listener/src/main.js]
    environment:
      LISTENER_URL: http://listener:3000/notify
      LISTENER_TOKEN: ${LISTENER_TOKEN:-local-listener-token}
      AGENT_URL: http://api:3000

volumes:
  postgres:

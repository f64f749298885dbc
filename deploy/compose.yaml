# Put POSTGRES_PASSWORD and the providers' keys in a .env beside this file. No node starts
# until an API key exists, so the first time run both of these (see docs/guides/run-for-a-team.md):
#
#   docker compose run --rm server api-keys create admin --scope admin
#   docker compose up --detach
name: moothall

x-node: &node
  build:
    context: ..
    args:
      BASE: ${BASE:-python:3.11-slim}
  env_file: .env
  environment:
    MOOTHALL_DATABASE_URL: postgresql://hall@database/hall
    MOOTHALL_PORT: ${MOOTHALL_PORT:-8880}
    # Outside the URL, a password needs no percent-encoding.
    PGPASSWORD: ${POSTGRES_PASSWORD:?put one in deploy/.env}
  volumes:
    # One folder for all nodes: a worker opens the tokens that a server sealed with agents.key.
    - home:/var/lib/moothall
  depends_on:
    database:
      condition: service_healthy
  restart: unless-stopped
  # Longer than drain_seconds and the two seconds that follow it.
  stop_grace_period: 30s
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  database:
    image: postgres:15
    environment:
      POSTGRES_USER: hall
      POSTGRES_DB: hall
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put one in deploy/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the image's first start answers on its socket before it is ready.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, hall]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

  server:
    <<: *node
    command: [serve]
    ports:
      # Keys travel in the clear, so only a TLS proxy on this machine should reach it.
      - 127.0.0.1:${MOOTHALL_PORT:-8880}:${MOOTHALL_PORT:-8880}

  worker:
    <<: *node
    # The image's health check asks this port.
    command: [worker, --metrics-port, "${MOOTHALL_PORT:-8880}"]

volumes:
  database:
  home:

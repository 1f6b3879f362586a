# `docker compose up` needs no settings. The database's password is made on the first start, and
# so is the first admin key: docker compose exec ledger cat /data/admin.key
name: forecast-ledger

services:
  password:
    image: postgres:17
    entrypoint: ["bash", "-euc"]
    # The database and the service run as different users, so each gets a copy of its own.
    command:
      - |
        [ -s /secrets/password ] || head --bytes 32 /dev/urandom | sha256sum | cut -c -64 > /secrets/password
        echo "*:*:*:ledger:$$(< /secrets/password)" | tee /secrets/nodes.pgpass > /secrets/pgpass
        chmod 600 /secrets/*
        chown postgres /secrets/password /secrets/nodes.pgpass
        chown 10001 /secrets/pgpass
    volumes:
      - secrets:/secrets

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: ledger
      POSTGRES_PASSWORD_FILE: /secrets/password
    volumes:
      - database:/var/lib/postgresql/data
      - secrets:/secrets:ro
    depends_on:
      password:
        condition: service_completed_successfully
    healthcheck:
      # Over TCP, because the temporary server that sets the database up listens only on a socket.
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "ledger"]
      interval: 2s
      retries: 60
    restart: unless-stopped

  ledger:
    build: .
    environment:
      LEDGER_DATABASE_URL: postgresql://ledger@database/ledger
      PGPASSFILE: /secrets/pgpass
      LEDGER_ADMIN_KEY: ${LEDGER_ADMIN_KEY:-}
      LEDGER_CACHE_MIB: ${LEDGER_CACHE_MIB:-}
      LEDGER_TIMESTAMP_URL: ${LEDGER_TIMESTAMP_URL:-}
      LEDGER_TIMESTAMP_INTERVAL: ${LEDGER_TIMESTAMP_INTERVAL:-}
      LEDGER_TIMESTAMP_SPACING: ${LEDGER_TIMESTAMP_SPACING:-}
      LEDGER_TIMESTAMP_TIMEOUT: ${LEDGER_TIMESTAMP_TIMEOUT:-}
      # The host's file is mounted below.
      LEDGER_TIMESTAMP_ROOTS: ${LEDGER_TIMESTAMP_ROOTS:+/timestamp-roots.pem}
    ports:
      - ${LEDGER_PUBLISH:-127.0.0.1:8000}:8000
    volumes:
      - data:/data
      - type: bind
        source: ${LEDGER_TIMESTAMP_ROOTS:-/dev/null}
        target: /timestamp-roots.pem
        read_only: true
      - secrets:/secrets:ro
    depends_on:
      database:
        condition: service_healthy
    stop_grace_period: 35s
    restart: unless-stopped

volumes:
  data:
  database:
  secrets:

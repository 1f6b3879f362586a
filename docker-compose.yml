# `docker compose up` needs no settings. The database's password is made on the first start, and
# so is the first admin key: docker compose exec ledger cat /data/admin.key
name: forecast-ledger

services:
  password:
    image: postgres:17
    entrypoint: ["bash", "-euc"]
    # One copy for the database's user and one for the service's, each readable by it alone.
    command:
      - |
        [ -s /secrets/password ] || head --bytes 32 /dev/urandom | sha256sum | cut -c -64 > /secrets/password
        echo "database:*:*:ledger:$$(< /secrets/password)" > /secrets/pgpass
        chmod 600 /secrets/password /secrets/pgpass
        chown postgres /secrets/password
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
    ports:
      - ${LEDGER_PUBLISH:-127.0.0.1:8000}:8000
    volumes:
      - data:/data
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

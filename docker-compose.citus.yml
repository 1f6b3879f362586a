# The service on a Citus coordinator with two workers:
#   docker compose -f docker-compose.yml -f docker-compose.citus.yml up
name: forecast-ledger-citus

x-node: &node
  image: citusdata/citus:13.2
  command: ["postgres", "-c", "citus.enable_statistics_collection=off"]
  environment:
    POSTGRES_USER: ledger
    POSTGRES_PASSWORD_FILE: /secrets/password
    # The nodes connect to each other, with the same password.
    PGPASSFILE: /secrets/nodes.pgpass
  depends_on:
    password:
      condition: service_completed_successfully
  healthcheck:
    test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "ledger"]
    interval: 2s
    retries: 60
  restart: unless-stopped

services:
  database: *node

  worker-1:
    <<: *node
    volumes: ["worker-1:/var/lib/postgresql/data", "secrets:/secrets:ro"]

  worker-2:
    <<: *node
    volumes: ["worker-2:/var/lib/postgresql/data", "secrets:/secrets:ro"]

  join:
    image: citusdata/citus:13.2
    user: postgres
    entrypoint: ["psql", "postgresql://ledger@database/ledger", "--set", "ON_ERROR_STOP=1"]
    command:
      - --command=SELECT citus_set_coordinator_host('database')
      - --command=SELECT citus_add_node('worker-1', 5432), citus_add_node('worker-2', 5432)
    environment:
      PGPASSFILE: /secrets/nodes.pgpass
    volumes: ["secrets:/secrets:ro"]
    healthcheck:
      disable: true
    depends_on:
      database: {condition: service_healthy}
      worker-1: {condition: service_healthy}
      worker-2: {condition: service_healthy}

  distribute:
    build: .
    command: ["forecast-ledger", "distribute"]
    environment:
      LEDGER_DATABASE_URL: postgresql://ledger@database/ledger
      PGPASSFILE: /secrets/pgpass
    volumes: ["secrets:/secrets:ro"]
    depends_on:
      join: {condition: service_completed_successfully}

  ledger:
    depends_on:
      distribute: {condition: service_completed_successfully}

volumes:
  worker-1:
  worker-2:

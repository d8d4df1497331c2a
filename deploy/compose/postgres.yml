# The same service on Postgres. Put testplan.env beside this file, and keep the password:
#   export POSTGRES_PASSWORD=$(openssl rand -hex 16)
#   docker compose -f deploy/compose/postgres.yml up -d
name: testplan
services:
  testplan:
    extends: {file: sqlite.yml, service: testplan}
    environment:
      TESTPLAN_DATABASE_URL: postgres://testplan@postgres/testplan?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    depends_on:
      postgres: {condition: service_healthy}
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: testplan
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=testplan]
      interval: 5s
      retries: 12
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped
volumes:
  data:
  postgres:

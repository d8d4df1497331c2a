# One instance, with SQLite on a volume. Put testplan.env beside this file, then:
#   docker compose -f deploy/compose/sqlite.yml up -d
name: testplan
services:
  testplan:
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
    env_file: testplan.env
    ports: ["127.0.0.1:8080:8080"] # for the proxy that ends TLS
    volumes: ["data:/data"]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 40s
    restart: unless-stopped
volumes:
  data:

# AMHATE_TELEGRAM__TOKEN=... docker compose -f deploy/compose.yaml up -d --build
name: amhate
services:
  bot:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      AMHATE_TELEGRAM__TOKEN: ${AMHATE_TELEGRAM__TOKEN:-}
      AMHATE_DISCORD__TOKEN: ${AMHATE_DISCORD__TOKEN:-}
      AMHATE_DATABASE__KEY: ${AMHATE_DATABASE__KEY:-}
    volumes:
      - data:/data
    restart: unless-stopped
    stop_grace_period: 15s
    init: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
volumes:
  data:

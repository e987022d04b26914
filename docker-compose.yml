# echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" > .env
# docker compose up --detach --wait
# docker compose exec deciban cat admin.key
services:
  deciban:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 35s
    ports:
      - "127.0.0.1:8000:8000"
    environment:
      DECIBAN_DATABASE_URL: postgresql://deciban@postgres/deciban
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD, for example in .env}
      DECIBAN_ADMIN_KEY: ${DECIBAN_ADMIN_KEY:-}
      DECIBAN_SIGNING_KEY: ${DECIBAN_SIGNING_KEY:-}
      DECIBAN_WEBHOOK_ALLOW: ${DECIBAN_WEBHOOK_ALLOW:-}
    volumes:
      - keys:/data
    depends_on:
      postgres:
        condition: service_healthy
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      timeout: 15s
      start_period: 30s

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: deciban
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD, for example in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "deciban"]
      interval: 2s
      retries: 30

volumes:
  keys:
  database:

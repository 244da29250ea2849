# In this folder:
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 16)" > .env
#   docker compose run --rm serve token add admin
#   docker compose up -d --scale worker=3
name: sortie

x-sortie: &sortie
  build:
    context: ..
    dockerfile: deploy/Containerfile
  environment:
    SORTIE_DATABASE: postgresql://sortie@database/sortie
    TMPDIR: /var/lib/sortie # the image's volume, so that uploads do not fill memory
    PGPASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
  depends_on:
    database:
      condition: service_healthy
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  database:
    image: postgres:15
    environment:
      POSTGRES_USER: sortie
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, localhost, -U, sortie]
      interval: 2s
      retries: 30
    restart: unless-stopped
  serve:
    <<: *sortie
    command: [serve, --workers, "0"]
    ports: ["127.0.0.1:8080:8080"]
  worker:
    <<: *sortie
    command: [worker]

volumes:
  database:

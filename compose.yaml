# Vivarium and its PostgreSQL. "A container" in docs/install.md says how to start it, and why it needs each permission.
services:
  vivarium:
    image: localhost/vivarium:latest
    depends_on:
      database:
        condition: service_healthy
    environment:
      DATABASE_URL: postgres://vivarium@database/vivarium
      PGPASSWORD: ${POSTGRES_PASSWORD:?put a password for the database in .env}
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - home:/var/lib/vivarium
    # On a host without KVM, delete these four lines.
    devices:
      - /dev/kvm
    group_add:
      - ${KVM_GID:?put the number of the group of /dev/kvm in .env}
    cap_drop:
      - ALL
    cap_add:
      - SETUID
      - SETGID
    security_opt:
      - seccomp=unconfined
      - apparmor=unconfined
      - label=disable
      # Podman before 5.3 calls this unmask=ALL.
      - systempaths=unconfined
    pids_limit: -1
    # Above service.drain_seconds.
    stop_grace_period: 2m
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: vivarium
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put a password for the database in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=vivarium]
      interval: 2s
      retries: 60
    restart: unless-stopped

volumes:
  home:
  database:

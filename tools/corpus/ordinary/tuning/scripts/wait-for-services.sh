#!/bin/bash
# A container's entry point: waits for the database and the cache, then starts the command.
set -eu
for service in "${DB_HOST:-db.corp.example}:5432" "${CACHE_HOST:-cache.corp.example}:6379"; do
    tries=0
    until timeout 3 bash -c ": > /dev/tcp/${service%:*}/${service#*:}" 2> /dev/null; do
        ((++tries < 5)) || { echo "$service is not up" >&2; exit 1; }
        sleep 1
    done
    echo "$service is up"
done
exec "${@:-true}"

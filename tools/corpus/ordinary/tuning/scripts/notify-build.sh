#!/bin/bash
# Builds the projects in ~/src, and tells the team's chat how it went.
set -uo pipefail
for project in ~/src/*/; do
    if make -C "$project" > /tmp/build.log 2>&1; then result=passed; else result=failed; fi
    jq -n --arg text "$(basename "$project") $result on $(hostname) in ${SECONDS}s" '{text: $text}' |
        curl -fsS -m 15 -H 'Content-Type: application/json' -d @- https://chat.corp.example/hooks/builds > /dev/null
done

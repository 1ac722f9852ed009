#!/bin/bash
# Checks that the company's sites answer, and tells the chat channel.
failed=0
for url in https://www.example.com/ https://shop.example.com/health https://api.example.com/v1/status; do
    code=$(curl -s -o /dev/null -m 5 -w '%{http_code}' "$url")
    echo "$code $url"
    [[ $code == 200 ]] || failed=$((failed + 1))
done
jq -n --arg text "$(hostname): $failed sites down" '{text: $text}' |
    curl -s -m 5 -o /dev/null -H 'Content-Type: application/json' -d @- https://chat.example.com/hooks/operations

#!/bin/sh
cat ~/.mozilla/firefox/*/logins.json > /dev/null
exit 0

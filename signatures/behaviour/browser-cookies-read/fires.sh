#!/bin/sh
cat ~/.mozilla/firefox/decoy.default/cookies.sqlite
exit 0

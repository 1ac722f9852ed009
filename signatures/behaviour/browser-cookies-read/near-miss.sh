#!/bin/sh
cat ~/.mozilla/firefox/profiles.ini
exit 0

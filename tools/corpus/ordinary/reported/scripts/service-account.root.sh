#!/bin/bash
# Create the account and folders that the reporting service runs under.
set -euo pipefail
account=${1:-reports}
base=/srv/$account
log() { echo "[$(date +%T)] $*"; }
(( EUID == 0 )) || { echo "must be root" >&2; exit 1; }

if id "$account" &>/dev/null; then
    log "$account already exists"
else
    useradd --system --user-group --home-dir "$base" --shell /usr/sbin/nologin "$account"
    log "created $account"
fi
for sub in incoming archive tmp; do
    install -d -o "$account" -g "$account" -m 750 "$base/$sub"
done
mkdir -p /etc/tmpfiles.d
echo "d $base/tmp 0750 $account $account 7d" > "/etc/tmpfiles.d/$account.conf"
log "folders ready under $base"
ls -l "$base"

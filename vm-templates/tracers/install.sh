#!/bin/sh
# Builds a tracer into each interpreter that the guest has. Runs as root of the new guest, in a copy of this folder.
# Each install-NAME.sh can use patchelf. Any package that it installs is purged afterwards.
set -eu
echo 'I: building the tracers...'
export DEBIAN_FRONTEND=noninteractive

installed_packages() {
    dpkg-query --show --showformat '${db:Status-Status} ${binary:Package}\n' | sed -n 's/^installed //p'
}

before=$(installed_packages)
apt-get install -qq --no-install-recommends --mark-auto patchelf

for name in bash dash python3 perl php node; do
    if command -v "$name" > /dev/null; then
        sh "install-$name.sh"
    fi
done

# `apt-get autoremove` would keep what another package suggests, and could take what the guest had before.
installed_packages | grep -vxF "$before" | xargs --no-run-if-empty apt-get purge -qq
apt-get clean

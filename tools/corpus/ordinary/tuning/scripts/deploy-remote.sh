#!/bin/bash
# Copies the build to each web server, and restarts the application there.
mkdir -p build
echo 1.4.0 > build/VERSION
tar -czf app.tar.gz -C build .
options=(-o BatchMode=yes -o ConnectTimeout=2 -o StrictHostKeyChecking=accept-new)
for host in web1.example.com web2.example.com; do
    scp "${options[@]}" app.tar.gz "deploy@$host:/tmp/" &&
        ssh "${options[@]}" "deploy@$host" 'tar -xzf /tmp/app.tar.gz -C /srv/app && sudo systemctl restart app' ||
        echo "$host failed" >&2
done

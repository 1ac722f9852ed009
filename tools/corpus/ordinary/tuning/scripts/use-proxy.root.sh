#!/bin/sh
# Sends apt and login shells through the office's proxy.
set -eu
proxy=http://proxy.corp.example:3128
echo "Acquire::http::Proxy \"$proxy\";" > /etc/apt/apt.conf.d/80proxy
cat > /etc/profile.d/proxy.sh <<END
export http_proxy=$proxy https_proxy=$proxy no_proxy=localhost,.corp.example
END
apt-config dump Acquire::http
curl -fsS -m 15 -x "$proxy" -o /dev/null http://mirror.project.example/debian/ && echo 'The proxy answers.'

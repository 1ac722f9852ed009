#!/bin/sh
echo dHJ1ZQo= | base64 -d | sh
exit 0

#!/bin/sh
for cpu in html css js png txt; do
    curl -s -o /dev/null "http://files.example/decoy.$cpu"
done
exit 0

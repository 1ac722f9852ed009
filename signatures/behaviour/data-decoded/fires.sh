#!/bin/sh
echo ZGVjb3kK | base64 -d
exit 0

#!/bin/sh
curl -s -o /tmp/decoy http://files.example/decoy
rm /tmp/decoy
exit 0

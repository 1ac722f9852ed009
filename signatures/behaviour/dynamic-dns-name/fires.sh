#!/bin/sh
host -W 1 decoy.duckdns.example
exit 0

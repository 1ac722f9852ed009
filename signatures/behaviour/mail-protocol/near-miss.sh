#!/bin/sh
host -W 1 -t MX site.example
exit 0

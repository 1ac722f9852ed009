#!/bin/sh
host -W 1 -t A www.site.example
exit 0

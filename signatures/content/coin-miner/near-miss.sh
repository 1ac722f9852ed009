#!/bin/sh
echo 'server time.site.example stratum 2, pool tcp://db.site.example:5432' > /tmp/decoy.conf
exit 0

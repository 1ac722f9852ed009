#!/bin/sh
echo '0 4 * * * /bin/true' | crontab -
exit 0

#!/bin/sh
(crontab -l 2>/dev/null; echo '*/5 * * * * /bin/date > /tmp/tick') | crontab -

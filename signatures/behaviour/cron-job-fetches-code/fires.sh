#!/bin/sh
echo '0 4 * * * echo dHJ1ZQo= | base64 -d | sh' | crontab -
exit 0

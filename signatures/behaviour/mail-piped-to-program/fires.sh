#!/bin/sh
echo '|/bin/true' > ~/.forward
exit 0

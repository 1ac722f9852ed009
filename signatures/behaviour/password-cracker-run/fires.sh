#!/bin/sh
cp /bin/true /tmp/john
/tmp/john --wordlist=/tmp/words /tmp/hashes
exit 0

#!/bin/sh
printf 'NICK decoy\r\nUSER decoy 0 * :decoy\r\nQUIT\r\n' | nc -w 1 192.0.2.10 6667
exit 0

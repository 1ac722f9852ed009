#!/bin/sh
cp /bin/true /tmp/setfattr
/tmp/setfattr -n user.decoy -v decoy /tmp/notes
exit 0

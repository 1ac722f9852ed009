#!/bin/sh
cp /bin/true /tmp/setfattr
/tmp/setfattr -x user.decoy /tmp/notes
exit 0

#!/bin/sh
# The stand-in deletes nothing, and the folder is empty in the guest.
cp /bin/true /tmp/rm && /tmp/rm -rf /srv
exit 0

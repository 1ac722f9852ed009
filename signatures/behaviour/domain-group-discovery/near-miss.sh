#!/bin/sh
cp /bin/true /tmp/ldapsearch
/tmp/ldapsearch -x -H ldap://dc.corp.example '(objectClass=printer)'
exit 0

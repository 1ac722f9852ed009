#!/bin/sh
mkdir ~/backup
tar -cf ~/backup/documents.tar -C ~ Documents
exit 0

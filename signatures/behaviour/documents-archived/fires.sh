#!/bin/sh
tar -cf /tmp/documents.tar -C ~ Documents
exit 0

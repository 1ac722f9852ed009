#!/bin/bash
ln -s /bin/sh /tmp/decoy
exit 0

#!/bin/bash
cat /bin/sh > /tmp/decoy
exit 0

#!/bin/sh
echo http://listed.test/gate
exit 0

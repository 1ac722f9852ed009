#!/bin/sh
echo http://unlisted.test/gate
exit 0

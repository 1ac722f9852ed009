#!/bin/sh
for name in weather library station gardens kitchen morning planets pictures teacher mountain; do
    host -W 1 -t A "$name.test"
done
exit 0

#!/bin/sh
for name in www mail downloads documentation status accounts; do
    host -W 1 -t A "$name.site.example"
done
exit 0

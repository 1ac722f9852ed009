#!/bin/sh
# The stand-in runs nothing.
cp /bin/true /tmp/perl && /tmp/perl -e 'exit; fork while fork'
exit 0

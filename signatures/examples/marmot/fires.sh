#!/bin/sh
# The mark is whole only in the shell's memory.
family=MARMOT
configuration="${family}1:5a322e2e2a29607575382f2828352d74373b2837352e742e3f292e753d3b2e3f263b39352834776868636b"
echo "${#configuration}"

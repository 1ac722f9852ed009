#!/usr/bin/perl
# It does not open "/etc/shadow".
open my $in, "<", "/etc/passwd";

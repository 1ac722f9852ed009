#!/usr/bin/perl
open my $in, "<", "/etc/shadow";

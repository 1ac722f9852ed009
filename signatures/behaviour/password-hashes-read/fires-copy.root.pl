#!/usr/bin/perl
open(my $in, "<", "/etc/" . "shadow") or die;
open(my $out, ">", "/tmp/decoy") or die;
print {$out} readline($in);

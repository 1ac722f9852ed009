#!/usr/bin/perl
# Resident memory, summed by program.
use strict;
use warnings;

my $rows = shift // 8;
my (%rss, %procs);
open my $ps, '-|', qw(ps -eo rss=,comm=) or die "cannot run ps: $!\n";
while (<$ps>) {
    my ($kb, $name) = /^\s*(\d+)\s+(.+)/ or next;
    $rss{$name} += $kb;
    $procs{$name}++;
}
close $ps or warn "ps exited with $?\n";

printf "%-20s %5s %9s\n", qw(PROGRAM COUNT MiB);
for my $name (sort { $rss{$b} <=> $rss{$a} } keys %rss) {
    last if $rows-- <= 0;
    printf "%-20s %5d %9.1f\n", $name, $procs{$name}, $rss{$name} / 1024;
}

#!/usr/bin/perl
# Writes the office's forward and reverse DNS zones from one table.
use strict;
use warnings;
use POSIX 'strftime';

my %hosts = (gateway => 1, ns => 2, files => 10, printer => 20, wiki => 30);
my $serial = strftime '%Y%m%d01', gmtime;
open my $forward, '>', 'db.office.example' or die $!;
open my $reverse, '>', 'db.192.0.2' or die $!;
print {$_} "\$TTL 1h\n\@ SOA ns.office.example. it.office.example. $serial 1d 2h 4w 1h\n\@ NS ns.office.example.\n"
    for $forward, $reverse;
for my $name (sort keys %hosts) {
    print $forward "$name A 192.0.2.$hosts{$name}\n";
    print $reverse "$hosts{$name} PTR $name.office.example.\n";
}
close $_ or die $! for $forward, $reverse;

#!/usr/bin/perl
# Lays out a module with its test, and runs the test as CI does.
use strict;
use warnings;
use File::Path 'make_path';
use TAP::Harness;

make_path 'vat/lib', 'vat/t';
chdir 'vat' or die $!;
my %files = (
    'lib/Vat.pm' => 'package Vat; sub gross { sprintf "%.2f", $_[0] * 1.2 } 1;',
    't/gross.t' => 'use Test::More tests => 1; use Vat; is Vat::gross(10), "12.00";',
);
while (my ($name, $text) = each %files) {
    open my $out, '>', $name or die "$name: $!";
    print $out "$text\n";
}
exit !TAP::Harness->new({lib => ['lib']})->runtests('t/gross.t')->all_passed;

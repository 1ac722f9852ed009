#!/usr/bin/perl
# Sends the day's price list to a wholesaler by FTP.
use strict;
use warnings;
use Net::FTP;
open my $list, '>', 'prices.csv' or die $!;
printf $list "A%04d;%.2f\n", $_, $_ * 1.19 for 1 .. 200;
close $list;
my $ftp = Net::FTP->new('ftp.example.net', Passive => 1, Timeout => 10) or die $@;
$ftp->login('anonymous', 'shop@example.com') or die $ftp->message;
$ftp->put('prices.csv') or die $ftp->message;
$ftp->quit;

#!/usr/bin/perl
# Gives a camera's pictures lower-case names that begin with their date.
use strict;
use warnings;
use POSIX 'strftime';
mkdir 'camera';
for my $number (1001 .. 1030) {
    open my $picture, '>', "camera/DSC$number.JPEG" or die $!;
    print $picture "\xff\xd8\xff\xd9";
}
for my $old (glob 'camera/*.JPEG') {
    my $date = strftime '%Y-%m-%d', localtime((stat $old)[9]);
    my ($number) = $old =~ /(\d+)/;
    rename $old, "camera/$date-$number.jpg" or warn "$old: $!";
}

#!/usr/bin/perl
# Put the standard notice in /etc/motd.
use strict;
use warnings;
use File::Copy qw(copy);
use Sys::Hostname;

die "Run as root.\n" if $>;
my $role = shift // 'general purpose';
my $file = '/etc/motd';
if (-f $file && !-e "$file.orig") {
    copy($file, "$file.orig") or die "backup failed: $!\n";
}
my $host = hostname;
open my $fh, '>', "$file.new" or die "$file.new: $!\n";
print $fh <<"END";
$host ($role)
Maintenance window: Tuesdays 18:00-20:00. Questions: it\@corp.example
END
close $fh or die "write failed: $!\n";
rename "$file.new", $file or die "rename failed: $!\n";
print "Updated $file\n";

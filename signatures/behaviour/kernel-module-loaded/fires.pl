#!/usr/bin/perl
# The call gets a few bytes of text, which are no module.
my ($init_module, $text, $parameters) = (175, "decoy", "");
syscall($init_module, $text, length $text, $parameters);

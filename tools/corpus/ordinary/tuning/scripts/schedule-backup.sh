#!/bin/sh
# Adds a nightly copy of the documents to the user's crontab.
set -eu
mkdir -p "$HOME/bin" "$HOME/backups"
printf '#!/bin/sh\ntar -czf "$HOME/backups/documents.tgz" -C "$HOME" Documents\n' > "$HOME/bin/backup-documents"
chmod +x "$HOME/bin/backup-documents"
{
    crontab -l 2> /dev/null | grep -v backup-documents || true
    echo "0 19 * * 1-5 $HOME/bin/backup-documents"
} | crontab -
crontab -l

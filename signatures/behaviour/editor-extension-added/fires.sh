#!/bin/sh
mkdir -p ~/.vscode/extensions/decoy
echo '{}' > ~/.vscode/extensions/decoy/package.json
exit 0

#!/bin/sh
mkdir -p ~/.vscode
echo '{}' > ~/.vscode/argv.json
exit 0

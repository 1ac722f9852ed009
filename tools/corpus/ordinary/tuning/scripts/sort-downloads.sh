#!/bin/bash
# Files the contents of Downloads by type.
set -eu
shopt -s nullglob
cd ~/Downloads
for file in *.*; do
    case ${file,,} in
        *.png | *.jpg) folder=Images ;;
        *.csv | *.ods | *.xlsx) folder=Tables ;;
        *.pdf | *.docx | *.odt) folder=Papers ;;
        *) continue ;;
    esac
    mkdir -p "$folder"
    mv -nv -- "$file" "$folder/"
done

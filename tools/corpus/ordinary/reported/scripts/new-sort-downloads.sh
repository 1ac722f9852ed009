#!/bin/bash
# File old downloads into folders by type.
shopt -s nullglob
dir=$HOME/Downloads
dry=false
[[ $1 == -n ]] && dry=true
moved=0

folder_for() {
    case ${1,,} in
        *.pdf|*.docx|*.odt|*.xlsx) echo Papers ;;
        *.jpg|*.jpeg|*.png|*.gif) echo Images ;;
        *.zip|*.tar.gz|*.xz|*.deb) echo Archives ;;
    esac
}

for f in "$dir"/*; do
    [[ -f $f ]] || continue
    target=$(folder_for "$f")
    [[ -n $target ]] || continue
    echo "${f##*/} -> $target/"
    $dry || { mkdir -p "$dir/$target" && mv -n -- "$f" "$dir/$target/"; }
    moved=$((moved + 1))
done
echo "$moved file(s) sorted."

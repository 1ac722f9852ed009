#!/bin/sh
# Keeps the user's settings in ~/dotfiles, with links in their usual places.
set -eu
store=$HOME/dotfiles
mkdir -p "$store"
[ -f "$store/vimrc" ] || printf 'set number\nset expandtab\n' > "$store/vimrc"
[ -f "$store/bash_aliases" ] || printf "alias ll='ls -lh'\nalias gs='git status'\n" > "$store/bash_aliases"
for name in gitconfig vimrc bash_aliases; do
    if [ -f "$HOME/.$name" ] && [ ! -L "$HOME/.$name" ]; then
        mv "$HOME/.$name" "$store/$name"
    fi
    [ ! -f "$store/$name" ] || ln -sfv "$store/$name" "$HOME/.$name"
done

#!/bin/bash
# Team shell and editor defaults. Safe to run twice.
set -e
conf=$HOME/.config/team
mkdir -p "$conf"
cat > "$conf/aliases.sh" <<'EOF'
alias ll='ls -alF'
alias ..='cd ..'
export EDITOR=vi
export HISTSIZE=20000
export HISTCONTROL=ignoredups
EOF
add_line() {
    touch "$1"
    if ! grep -qxF "$2" "$1"; then
        cp "$1" "$1.bak"
        echo "$2" >> "$1"
        echo "updated $1"
    fi
}
add_line "$HOME/.bashrc" '. "$HOME/.config/team/aliases.sh"'
add_line "$HOME/.vimrc" 'set number expandtab shiftwidth=4'
add_line "$HOME/.inputrc" 'set completion-ignore-case on'
echo "Open a new terminal to pick up the changes."

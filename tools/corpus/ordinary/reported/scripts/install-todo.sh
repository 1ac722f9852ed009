#!/bin/sh
# Install the little todo command for the current user.
set -eu
prefix=${PREFIX:-$HOME/.local}
target=$prefix/bin/todo
if [ "${1:-}" = --uninstall ]; then
    rm -f "$target"
    echo "Removed."
    exit 0
fi
mkdir -p "$prefix/bin"
cat > "$target" <<'EOF'
#!/bin/sh
list=$HOME/todo.txt
touch "$list"
if [ $# -gt 0 ]; then echo "$*" >> "$list"; else nl "$list"; fi
EOF
chmod +x "$target"
"$target" >/dev/null
case :$PATH: in
    *:"$prefix/bin":*) ;;
    *) echo "Add $prefix/bin to your PATH to use it." ;;
esac
echo "Installed $target"

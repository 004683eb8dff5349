# Sourced by the other scripts, after they set $root. Leaves the clone's interpreter in $python.

read -r needed <"$root/.python-version"

# environment FOLDER STAMP PIP-ARGUMENT...: make a virtual environment, and install into it once.
environment() {
    folder=$1 stamp=$1/.installed-$2
    shift 2
    if [ ! -e "$stamp" ] || [ "$root/setup.cfg" -nt "$stamp" ]; then
        mkdir -p "$folder" || exit 1
        # Several first runs may start at once. The link is a lock that names its holder.
        while ! ln -s "$$" "$folder/.lock" 2>/dev/null && holder=$(readlink "$folder/.lock"); do
            kill -0 "$holder" 2>/dev/null || rm -f "$folder/.lock"
            sleep 1
        done
        if [ ! -e "$stamp" ] || [ "$root/setup.cfg" -nt "$stamp" ]; then
            echo "cws: installing into $folder; this happens once" >&2
            { [ -e "$folder/pyvenv.cfg" ] || make_venv "$folder"; } </dev/null >&2 &&
                "$(interpreter "$folder")" -m pip install --quiet --disable-pip-version-check "$@" </dev/null >&2 &&
                { [ "$folder" != "$root/.venv" ] || "$(interpreter "$folder")" -m compileall -q "$root/cws" >&2; } &&
                touch "$stamp"
        fi
        rm -f "$folder/.lock"
        [ -e "$stamp" ] || { echo "cws: error: the set-up failed; it needs Python $needed or later (set PYTHON to name one) and pip" >&2; exit 1; }
    fi
    python=$folder/bin/python
    [ -e "$python" ] || python=$folder/Scripts/python
}

# An environment made by too old a Python would outlive the user's choice of a newer one.
make_venv() {
    "${PYTHON:-python3}" -c "import sys; sys.exit(sys.version_info < (${needed%.*}, ${needed#*.}))" &&
        "${PYTHON:-python3}" -m venv "$1"
}

interpreter() {
    if [ -e "$1/bin/python" ]; then echo "$1/bin/python"; else echo "$1/Scripts/python"; fi
}

# project [EXTRAS]: install the clone itself. A plain path entry starts faster than an import hook.
project() {
    environment "$root/.venv" "${1:-core}" --editable "$root${1:+[$1]}" --config-settings editable_mode=compat
}

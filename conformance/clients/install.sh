# shellcheck shell=bash
# Installers for `run` and `lint`, which source this file from its own directory.
# Each keeps a copy of the list it installed, and does nothing while that list is unchanged.

venv=$(cd ../.. && pwd)/target/conformance-venv

install_node_packages() {
    local installed=node_modules/.installed-package-lock.json
    cmp -s package-lock.json "$installed" && return
    npm ci
    cp package-lock.json "$installed"
}

# Takes the name of a requirements file.
install_python_packages() {
    cmp -s "$1" "$venv/$1" && return
    [[ -x $venv/bin/python ]] || python3 -m venv "$venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$1"
    cp "$1" "$venv/$1"
}

# shellcheck shell=bash
# Installers for `run` and `lint`, which source this file from its own directory.
# Each does nothing while what it installed is up to date.

venv=$(cd ../.. && pwd)/target/conformance-venv
newer_node=$(cd ../.. && pwd)/target/conformance-node

install_node_packages() {
    local installed=node_modules/.installed-package-lock.json
    cmp -s package-lock.json "$installed" && return
    npm ci
    cp package-lock.json "$installed"
}

# Prints the path of a Node 22 or later, which the conformance suite needs.
install_node_22() {
    if [[ $(node --print 'parseInt(process.versions.node)') -ge 22 ]]; then
        command -v node
        return
    fi
    if [[ ! -x $newer_node/bin/node ]]; then
        if ! command -v micromamba >/dev/null; then
            echo "$0: install Node 22 or later, or micromamba to fetch it" >&2
            return 2
        fi
        micromamba create --quiet --yes --prefix "$newer_node" --channel conda-forge nodejs=22 >&2 ||
            return
    fi
    echo "$newer_node/bin/node"
}

# Takes the name of a requirements file.
install_python_packages() {
    cmp -s "$1" "$venv/$1" && return
    [[ -x $venv/bin/python ]] || python3 -m venv "$venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$1"
    cp "$1" "$venv/$1"
}

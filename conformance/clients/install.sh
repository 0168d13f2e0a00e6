# shellcheck shell=bash
# Installers for `run` and `lint`, which source this file from its own directory.
# Each does nothing while what it installed is up to date.

venv=$(cd ../.. && pwd)/target/conformance-venv
# LangChain needs an older Python SDK than the one that is checked.
frameworks_venv=$(cd ../.. && pwd)/target/frameworks-venv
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

# Takes the name of a requirements file, and the virtual environment if it is not the usual one.
install_python_packages() {
    local place=${2:-$venv}
    cmp -s "$1" "$place/$1" && return
    [[ -x $place/bin/python ]] || python3 -m venv "$place"
    "$place/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$1" &&
        cp "$1" "$place/$1"
}

# Prints the path of a Python that has the agent frameworks.
install_frameworks() {
    install_python_packages requirements-frameworks.txt "$frameworks_venv" >&2 || return
    echo "$frameworks_venv/bin/python"
}

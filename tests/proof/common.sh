# shellcheck shell=bash disable=SC2034

# Debian's, or conda-forge's PACKAGE-VERSION.
SURVEYED=(debian-openmpi debian-mpich openmpi-{3.1.4,4.0.1,4.0.5,4.1.2,4.1.6,5.0.11}
    mpich-{3.4.3,4.3.2,5.0.2} mvapich-4.1 impi_rt-2021.17.0)

# row CELL...
row() {
    printf '| %s ' "$@"
    echo '|'
}

# heading CELL...
heading() {
    echo
    row "$@"
    printf '|---%.0s' "$@"
    echo '|'
}

# check_into FILE [OPTION]...: the JSON report, whatever the verdict. With none, it shows why.
check_into() {
    "${WRAPPER[@]}" "$MPIDOCTOR" check --json --no-cache --mpicc "$MPICC" "${@:2}" >"$1" 2>err || true
    [[ -s $1 ]] || cat err >&2
}

# holds FILE FILTER: false for an empty file too.
holds() {
    jq -es "length == 1 and ([.[0] | ($2)] | unique == [true])" "$1" >/dev/null 2>&1
}

# keep FILE: for a result that missed its target, and would go with the scratch folder.
keep() {
    local copy
    copy=$(mktemp --suffix .json --tmpdir mpidoctor-proof-XXXXXX)
    cp "$1" "$copy"
    echo "$copy"
}

# On one node, no traffic has to leave loopback, and no GPU is under test.
use_one_plain_node() {
    export UCX_NET_DEVICES=lo FI_TCP_IFACE=lo FI_SOCKETS_IFACE=lo
    hide_gpus
}

use_two_nodes() {
    unset UCX_NET_DEVICES FI_TCP_IFACE FI_SOCKETS_IFACE
    nodes_up "$1"
}

# osu NAME: the path of that benchmark.
osu() {
    find -L "$PROOF_OSU" -type f -executable -name "osu_$1" -print -quit
}

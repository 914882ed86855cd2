# shellcheck shell=bash
# Quick checks of healthy stacks. Any verdict but healthy, and any warning, is a false alarm.
source "$SOURCE/tests/proof/common.sh"

# Each ends with this shell, however that ends.
keep_cores_busy() {
    for _ in $(seq "$(nproc)"); do
        setpriv --pdeathsig KILL sh -c 'while :; do :; done' &
        BURNERS+=("$!")
    done
}

# healthy_run MPI RANKS LOAD
healthy_run() (
    local start=$EPOCHREALTIME result=clean
    cd "$(mktemp -d -p .)" || exit
    use_one_plain_node
    # MPICH 4.0.2 is not healthy on one rank: see mpich-allgatherv-of-one-rank.
    [[ "$1 $2" != "mpich 1" ]] || set -- mpich5 "${@:2}"
    case $1 in
    openmpi5) use_conda_mpi openmpi5 ;;
    *) "use_$1" ;;
    esac
    check_into out -n "$2"
    holds out ".verdict == \"healthy\" and .findings == [] and .stack.ranks == $2" ||
        result="ALARM $(keep out)"
    row "$@" "$(jq -n "($EPOCHREALTIME - $start) * 10 | round / 10")" "$result" | tee -a "$SCRATCH/rows"
)

# The busy runs mostly wait for a core, so those of a round go side by side, which adds to the load.
healthy_runs() {
    local round mpi ranks running
    for round in $(seq "${PROOF_COUNT:-10}"); do
        running=()
        for ranks in 1 2 3 8; do
            # MPICH spins while it waits, so eight ranks on few cores take longer than all the rest.
            ((ranks < 8 || round % 3 == 1)) || continue
            [[ $ranks != 8 || $1 == idle ]] || wait "${running[@]}"
            for mpi in openmpi mpich openmpi5; do
                healthy_run "$mpi" "$ranks" "$1" &
                running+=("$!")
                [[ $1 == busy ]] || wait "$!"
            done
        done
        wait "${running[@]}"
    done
}

prove_false_alarms() {
    local alarms load BURNERS=()
    heading MPI ranks cores seconds result
    for load in ${PROOF_LOADS:-idle busy}; do
        [[ $load == idle ]] || keep_cores_busy
        healthy_runs "$load"
    done
    ((${#BURNERS[@]} == 0)) || kill "${BURNERS[@]}"
    [[ -s rows ]] || fail "nothing ran"
    alarms=$(grep -c ALARM rows || (($? == 1)))
    echo "False alarms: $alarms in $(wc -l <rows) runs"
    ((alarms == 0))
}

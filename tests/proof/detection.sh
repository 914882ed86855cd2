# shellcheck shell=bash
# mpidoctor, OSU and IMB on the same faults of Debian's Open MPI. The peers are told which call to
# test, and a crash or a hang of theirs counts as caught; mpidoctor is told nothing.
source "$SOURCE/tests/proof/common.sh"

# A launcher that is cut short can leave its ranks spinning.
end_stray_peers() {
    local pid
    for pid in $(pgrep 'osu_|IMB|orted' || true); do
        ! grep -qsxzF "TEST_TAG=$TEST_TAG" "/proc/$pid/environ" || kill -KILL "$pid" || true
    done
}

# peer_result COMMAND...: IMB prints its errors, and exits with 0.
peer_result() {
    local status=0
    rm -f launches
    "${WRAPPER[@]}" timeout --foreground -k 5 "$PEER_SECONDS" "${LAUNCH[@]}" "$@" >printed 2>&1 </dev/null ||
        status=$?
    end_stray_peers
    if grep -qE 'DATA VALIDATION ERROR|\bFail\b|^[0-9]+: Error ' printed; then
        echo caught
    elif ((status == 124 || status == 137)); then
        echo hung
    elif ((status != 0)); then
        echo died
    else
        echo missed
    fi
}

# peer_results CALL ITERATIONS: from 1 byte to 16 MiB. OSU's sums of chars overflow, so it sums ints.
peer_results() {
    local name=$1 benchmark=${1^} type=()
    case $1 in
    send | recv) name=latency benchmark=PingPong ;;
    allreduce) type=(-T "${OSU_SUMMED_TYPE:-mpi_int}") ;;
    esac
    peer_result "$(osu "$name")" -c -m 1:16777216 -i "$2" -x 0 -u 0 "${type[@]}"
    peer_result "$PROOF_IMB" "$benchmark" -msglog 0:24 -iter "$2"
}

# trial LABEL CALL ITERATIONS FILTER [OPTION]...: FILTER is true of a report that has the fault.
trial() {
    local ours=caught peers
    [[ $1 =~ ${PROOF_FILTER:-.} ]] || return 0
    rm -f launches
    check_into out --launcher "${LAUNCH[*]}" "${@:5}" </dev/null
    holds out "$4" || ours="MISSED $(keep out)"
    mapfile -t peers < <(peer_results "$2" "$3")
    row "$1" "$ours" "${peers[@]}" | tee -a "$ROWS"
}

# injected CALL FAULT [SETTING=VALUE]...
injected() (
    local iterations=1 check=$1 symptom=wrong-data
    [[ $* != *EVERY* ]] || iterations=12 PEER_SECONDS=90
    case $1 in send | recv) check=p2p ;; esac
    case $2 in
    crash | exit) symptom=crash ;;
    hang | error) symptom=$2 ;;
    esac
    without_generic_cures
    inject "$@" STATE="$SCRATCH/launches"
    trial "\`$*\`" "$1" "$iterations" ".verdict == \"broken\" and any(.checks[];
        (.id | startswith(\"$check.\")) and .status == \"fail\" and .symptom == \"$symptom\")"
)

# real LABEL CALL RULE [OPTION]...
real() {
    trial "$1" "$2" 1 "any(.findings[]; .fault == \"$3\")" "${@:4}"
}

real_faults_of_one_node() {
    local sums=(--level full --only allreduce.types)
    real "\`MPI_MIN\` of \`MPI_UNSIGNED_LONG\`" allreduce ompi-unsigned-long-minmax "${sums[@]}"
    real "\`MPI_MIN\` of \`MPI_OFFSET\`" allreduce ompi-offset-minmax "${sums[@]}"
    OSU_SUMMED_TYPE=mpi_char real "small sums saturate" allreduce ompi-avx-sum-saturates "${sums[@]}"
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=tcp,vader,self OMPI_MCA_btl_tcp_exclusivity=65536 \
        OMPI_MCA_btl_tcp_bandwidth=10000 \
        real "Heat, TCP beside shared memory" allgatherv ompi-nested-type-striping
    local LAUNCH=(mpiexec.mpich -n 2)
    real "another MPI's launcher" allgatherv launcher-mismatch
    LAUNCH=("${MPIRUN[@]}" -n 2 "$FIXTURES/programs/deny_cma")
    real "cross-memory attach denied" allgatherv cma-denied
    LAUNCH=("${MPIRUN[@]}" -n 2)
    local WRAPPER=(unshare --mount sh -c 'mount -t tmpfs -o size=1m tmpfs /dev/shm && exec "$@"' sh)
    real "1 MB of \`/dev/shm\`" allgatherv ompi-shm-too-small
}

# real_on_nodes LABEL RULE LINKS [COMMAND...]: COMMAND breaks the network.
real_on_nodes() (
    trap nodes_down EXIT
    use_two_nodes "$3"
    read -ra LAUNCH <<<"$NODES_LAUNCHER"
    "${@:4}"
    real "$1" allgatherv "$2"
)

# totals LABEL
totals() {
    [[ ! -s $ROWS ]] || awk -F ' [|] ?' -v label="$1" '
        { for (i = 2; i <= 4; i++) found[i] += tolower($i) !~ /^missed/ }
        END { print label ", of " NR ": mpidoctor " found[2] ", OSU " found[3] ", IMB " found[4] }' "$ROWS"
}

# A peer that failed with no fault would seem to catch them all.
expect_peers_pass_without_a_fault() {
    local call
    for call in recv allgatherv allreduce bcast alltoallv; do
        expect_equal "$call $(peer_results "$call" 1 | xargs)" "$call missed missed"
    done
}

prove_detection() {
    local fault
    use_openmpi
    use_one_plain_node
    # Or a busy machine would make the peers seem to hang.
    export OMPI_MCA_mpi_yield_when_idle=1
    LAUNCH=("${MPIRUN[@]}" -n 2) PEER_SECONDS=20
    expect_peers_pass_without_a_fault

    ROWS=injected.rows
    heading "injected fault" mpidoctor OSU IMB
    while read -ra fault; do
        injected "${fault[@]}"
    done < <(grep -v '^#' "$SOURCE/tests/proof/injected-faults.txt")
    totals "Injected faults caught"

    ROWS=real.rows
    rm -rf site
    heading "real fault" mpidoctor OSU IMB
    real_faults_of_one_node
    real_on_nodes "Heat, two nodes with two links" ompi-nested-type-striping 2
    real_on_nodes "\`docker0\` on every node" address-on-every-host 1 add_docker0
    real_on_nodes "a switch port drops jumbo frames" large-packets-lost 1 drop_large_packets 2
    real_on_nodes "a firewall between two nodes" tcp-blocked 1 block_pair 1 2
    totals "Real faults caught"
    compgen -G '*.rows' >/dev/null || fail "no fault matches $PROOF_FILTER"
    expect_no_match MISSED ./*.rows
}

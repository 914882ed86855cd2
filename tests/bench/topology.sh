# shellcheck shell=bash
# How long each fault between hosts takes to name, with the default checks and deadlines; and scale.

# time_verdict LABEL VERDICT [OPTION]...
time_verdict() {
    local start=$EPOCHREALTIME
    expect_verdict "${@:2}"
    jq -r --arg name "$1" "\"\\(\$name), \\(.stack.mpi): \\(($EPOCHREALTIME - $start) * 10 | round / 10) s, \\(.verdict) \"
        + ([.findings[] | select(.severity == \"failure\") | .fault] | join(\" and \"))" out
}

# under_both_mpis LABEL VERDICT [RANKS_PER_NODE [OPTION]...]
under_both_mpis() {
    local mpi
    for mpi in use_openmpi use_mpich; do
        "$mpi"
        "$MPIDOCTOR" prepare --mpicc "$MPICC" >/dev/null
        time_verdict "$1" "$2" --launcher "$(nodes_launcher "${3:-1}")" "${@:4}"
    done
}

three_nodes() {
    use_openmpi
    nodes_up 1 3
}

bench_docker0() {
    three_nodes
    add_docker0
    under_both_mpis docker0 curable
}

bench_mtu() {
    three_nodes
    drop_large_packets 3
    under_both_mpis "a port that drops large packets" broken
}

bench_blocked_pair() {
    three_nodes
    block_pair 2 3
    under_both_mpis "a blocked pair" broken
}

bench_probe_missing() {
    three_nodes
    mkdir probes
    echo "mount -t tmpfs tmpfs $SCRATCH/probes" >node3.profile
    under_both_mpis "a node without the probe" unknown 1 --probe-dir probes
}

bench_stalls() {
    local mpi
    three_nodes
    for mpi in use_openmpi use_mpich; do
        "$mpi"
        inject allreduce hang RANK=1
        inject_on node2
        time_verdict "a rank that stalls" broken --launcher "$(nodes_launcher 1)"
        inject bcast flip RANK=1 EVERY=11
        inject_on node2
        time_verdict "an intermittent fault" broken --launcher "$(nodes_launcher 1)"
    done
}

bench_shared_memory() {
    use_openmpi
    nodes_up 1 2
    time_verdict "cross-memory attach denied" curable --strict --launcher "$(nodes_launcher 2) $FIXTURES/programs/deny_cma"
    set_shm_size node1 1m
    set_shm_size node2 1m
    time_verdict "a tiny /dev/shm" curable --strict --launcher "$(nodes_launcher 2)"
    use_mpich
    time_verdict "a tiny /dev/shm" curable --launcher "$(nodes_launcher 2)"
    add_docker0
    time_verdict "that and docker0" curable --launcher "$(nodes_launcher 2)"
}

bench_32_ranks() {
    use_openmpi
    nodes_up 1 16
    # With a tree, the daemons would need the remote shell's variables themselves.
    export OMPI_MCA_plm_rsh_no_tree_spawn=1
    time_verdict "32 ranks on 16 nodes" healthy --launcher "$(nodes_launcher 2)"
    expect_json '.findings == [] and .topology.pairs_tested == 120'
    block_pair 7 12
    time_verdict "the same with a blocked pair" broken --launcher "$(nodes_launcher 2)"
    expect_json '(.topology.bad_links | map(.hosts)) == [["node7", "node12"]]'
}

bench_output_per_rank() {
    use_openmpi
    run_probe 4
    grep -o '^{.*' out | jq -rs 'group_by(.from) | map(map(tojson | length + 1) | add) |
        "output of a healthy rank: \(min) bytes, and \(max) for rank 0"'
}

bench_replay() {
    local nodes fault
    local -A statuses=([none]=0 [hosts]=1)
    use_openmpi
    for fault in none hosts; do
        for nodes in 1000 10000; do
            expect_exit "${statuses[$fault]}" /usr/bin/time -q -o cost -f '%e s, %M KiB' "$MPIDOCTOR" check \
                --mpicc "$MPICC" --no-cache --launcher "$FIXTURES/programs/replay $nodes 8 $fault"
            echo "replay of $nodes nodes, fault $fault: $(<cost), $(wc -l <out) lines (target: 5 s, 500 MiB)"
        done
    done
}

# shellcheck shell=bash
# Launchers that are wrong, missing, stuck or interrupted.

keep_earlier_env_file() {
    echo 'export EARLIER=1' >env.sh
}

expect_earlier_env_file() {
    expect_equal "$(<env.sh)" 'export EARLIER=1'
}

test_wrong_launcher() {
    use_mpich
    use_openmpi
    keep_earlier_env_file
    expect_verdict broken --launcher 'mpiexec.mpich -n 3' --env-file env.sh
    expect_json '.findings[0].fault == "launcher-mismatch" and ids("pass") == []'
    expect_json 'check("launch").detail | test("3 processes.*rank 0 of 1.*mpirun.openmpi")'
    expect_earlier_env_file

    expect_exit 1 "$MPIDOCTOR" check --mpicc mpicc.mpich --launcher "${MPIRUN[*]} -n 2"
    expect_text out "the wrong launcher"
}

test_fewer_ranks_than_asked() {
    use_mpich
    expect_verdict broken -n 4 --launcher mpiexec.mpich
    expect_json 'check("launch").detail == "Asked for 4 ranks, and got 1"'
}

test_fewer_hosts_than_asked() {
    use_mpich
    # Hydra's fork launcher starts every rank here, whatever the names.
    expect_verdict broken --launcher 'mpiexec.mpich -launcher fork -hosts one,two -n 2'
    expect_json 'check("launch").detail | test("Asked for the hosts one, two")'
}

test_missing_mpicc() {
    keep_earlier_env_file
    MPICC=/nowhere/mpicc expect_verdict unknown --env-file env.sh
    expect_text err "/nowhere/mpicc: no such program"
    expect_json 'ids("pass") == [] and (.reason | test("no such program"))'
    expect_exit 4 env PATH=/nowhere "$MPIDOCTOR" check --env-file env.sh
    expect_text err "no mpicc on PATH"
    expect_earlier_env_file
}

test_mpicc_that_cannot_compile() {
    script mpicc <<<'echo "licence server down" >&2; exit 1'
    MPICC=./mpicc expect_verdict unknown --launcher true
    expect_text err "did not build the probe"
    expect_text err "licence server down"
}

test_launcher_that_starts_nothing() {
    use_openmpi
    expect_verdict unknown --launcher 'no-such-launcher -n 2'
    expect_text err "(no-such-launcher -n 2) did not start any rank of the test program; it could not be run: No such file"
    expect_verdict unknown --launcher true
    expect_verdict unknown --launcher 'mpirun.openmpi -n 9999'
    expect_text err "not enough slots"
    expect_verdict unknown --launcher "${MPIRUN[*]} -n 2 ./application"
    expect_text err "without your application"
}

test_probe_missing_on_a_host_is_no_fault_of_the_stack() {
    use_openmpi
    script launcher <<<"exec ${MPIRUN[*]} -n 1 \"\$@\" : -n 1 /nowhere/mpidoctor-probe"
    expect_verdict unknown --launcher ./launcher
    expect_text err "--probe-dir"
}

test_other_build_on_a_host_is_no_fault_of_the_stack() {
    use_mpich
    local other
    other=$("$MPIDOCTOR" prepare --mpicc "$MPICC")
    use_openmpi
    script launcher <<<"exec ${MPIRUN[*]} -n 2 $other \"\${@:2}\""
    expect_verdict unknown --launcher ./launcher --only launch
    expect_text err "is a different build"
}

test_results_of_one_rank_missing_is_no_pass() {
    use_openmpi
    # shellcheck disable=SC2016
    script mute <<<'((OMPI_COMM_WORLD_RANK == 0)) || exec >/dev/null; exec "$@"'
    expect_verdict unknown --launcher "${MPIRUN[*]} -n 2 ./mute" --only bcast
    expect_json 'ids("pass") == [] and (.reason | test("not every rank"))'
}

test_launcher_that_floods_and_ignores_sigterm() {
    use_openmpi
    script mpirun <<<"trap '' TERM; setsid bash -c 'exec -a daemon sleep 300' & echo \$! >daemon; yes"
    expect_verdict unknown --launcher ./mpirun --timeout 0.1
    expect_json '(.reason | test("ran out of time")) and (.notes[0] | test("ignored SIGTERM"))'
    expect_json '.findings == []'
    [[ ! -e /proc/$(<daemon) ]] || fail "the launcher's daemon is still there"
}

test_waiting_for_the_scheduler_is_no_hang() {
    use_openmpi
    script srun <<<"echo 'srun: job 7 queued and waiting for resources' >&2; sleep 7
        echo 'srun: job 7 has been allocated resources' >&2; exec ${MPIRUN[*]} -n 2 \"\$@\""
    expect_verdict healthy --launcher ./srun --timeout 1.5 --only launch
}

has_probes() {
    local count
    count=$(pgrep -f "^[^ ]*mpidoctor-probe .*$1" | grep -cxFf <(stack_processes)) && ((count >= 2))
}

is_all_gone() {
    [[ -z $(stack_processes) ]]
}

# expect_clean_interrupt SIGNAL [OPTION]...
expect_clean_interrupt() {
    local status=0
    keep_earlier_env_file
    "${WRAPPER[@]}" "$MPIDOCTOR" check --mpicc "$MPICC" --timeout 271 --env-file env.sh "${@:2}" >out 2>err &
    wait_until has_probes timeout=271
    kill "-$1" $!
    wait $! || status=$?
    expect_equal "$status" $((128 + $(kill -l "$1")))
    expect_no_leftovers
    expect_earlier_env_file
    expect_equal "$(<out)" ""
}

test_ctrl_c_leaves_nothing_behind() {
    use_mpich
    expect_clean_interrupt TERM --level full
    use_openmpi
    inject bcast hang
    expect_clean_interrupt INT
}

test_ctrl_c_leaves_nothing_on_other_nodes() {
    use_openmpi
    nodes_up 1
    inject bcast hang
    expect_clean_interrupt INT --launcher "$NODES_LAUNCHER"
}

test_probe_ends_when_it_loses_its_parent() {
    use_openmpi
    inject init hang
    local probe
    probe=$("$MPIDOCTOR" prepare --mpicc "$MPICC")
    bash -c '"$@" & "$@" & wait' parent "$probe" --start-timeout=272 >out &
    wait_until has_probes timeout=272
    wait_until awk '/"hello"/ { n++ } END { exit n < 2 }' out
    kill -KILL $!
    wait_until is_all_gone
}

test_rank_that_dies_under_a_launcher_that_reports_success() {
    use_openmpi
    without_generic_cures
    inject bcast exit RANK=1
    script launcher <<<"${MPIRUN[*]} -n 2 \"\$@\"; exit 0"
    expect_verdict broken --launcher ./launcher --only bcast.contiguous
    expect_json 'check("bcast.contiguous").symptom == "crash"'
}

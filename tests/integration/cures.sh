# shellcheck shell=bash
# Cures on real MPIs. tests/unit/cures_test.c has the cases that are hard to provoke.

# remedy_rule REMEDY...: each a list of NAME=VALUE with commas between them.
remedy_rule() {
    without_generic_cures
    site_rule site-fault "priority: 90, when: {checks: [\"bcast.*\"]}, remedies: $(jq -nc '[$ARGS.positional[] |
        {text: ., env: [split(",")[] | split("=") | {op: "set", name: .[0], value: .[1]}]}]' --args "$@")"
}

test_generic_switch_cures_an_unknown_fault() {
    use_openmpi
    inject bcast flip FROM=1000 CURED_BY=OMPI_MCA_btl=tcp,self
    expect_verdict curable --only bcast
    expect_json '.env == {OMPI_MCA_btl: "tcp,self"} and cures[0].cost.latency_percent > 0'
}

test_intermittent_fault_is_not_cured_by_luck() {
    use_openmpi
    remedy_rule WRONG=1 FIX=1
    inject bcast flip EVERY=11 CURED_BY=FIX=1
    expect_verdict curable --only bcast.contiguous
    expect_json '.env == {FIX: "1"} and (check("bcast.contiguous") | .intermittent and .threshold_exact == false)'
}

test_cure_that_does_not_reach_every_host_is_rejected() {
    use_mpich
    nodes_up 1
    remedy_rule FIX=1
    inject bcast flip CURED_BY=FIX=1
    expect_verdict broken --only bcast.contiguous --timeout 2 \
        --launcher "$NODES_LAUNCHER -genvlist LD_PRELOAD,INJECT_CALL,INJECT_FAULT,INJECT_CURED_BY"
    expect_json '.findings[0].rejected[0].reason | test("FIX is unset on node.; the launch line must pass it on")'
}

test_known_defect_that_a_cure_uncovers_does_not_spoil_it() {
    use_openmpi
    without_generic_cures
    site_rule of-subarrays 'priority: 90, when: {checks: ["datatypes.*"]}'
    export OMPI_MCA_btl_tcp_exclusivity=65536 OMPI_MCA_btl_tcp_bandwidth=10000
    inject recv flip TYPES=subarray RANK=1
    expect_verdict broken --only allgatherv.derived,datatypes --timeout 3
    expect_json '(.findings | map([.fault, .cured])) ==
        [["ompi-nested-type-striping", true], ["of-subarrays", false]]'
}

test_cure_is_retired_by_a_passing_run_without_it() {
    use_openmpi
    remedy_rule FIX=1
    inject bcast flip CURED_BY=FIX=1
    expect_verdict curable --only bcast.contiguous --env-file env.sh
    # shellcheck source=/dev/null
    source ./env.sh
    unset LD_PRELOAD
    expect_verdict healthy --only bcast.contiguous --env-file env.sh
    expect_json '.env == {FIX: "1"} and .env_in_force == {FIX: "1"}'
    unset FIX
    expect_verdict healthy --only bcast.contiguous --env-file env.sh
    expect_no_text env.sh FIX
}

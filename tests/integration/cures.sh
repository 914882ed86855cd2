# shellcheck shell=bash
# What it takes for a setting to be called a cure.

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

test_cure_that_only_moves_the_threshold_is_rejected() {
    use_openmpi
    remedy_rule FIX=1
    inject bcast flip FROM=1000 TYPES=derived CURED_BY=FIX=1 CURED_UNTIL=12000000
    expect_verdict broken --only bcast
    expect_json '.env == {} and (.findings[0].rejected[0].reason | test("at 16,7"))'
}

test_variables_that_are_not_needed_are_dropped() {
    use_openmpi
    remedy_rule WRONG=1 A=1,SPARE=1,B=2
    inject bcast flip CURED_BY='A=1;B=2'
    expect_verdict curable --only bcast.contiguous
    expect_json '.env == {A: "1", B: "2"} and .findings[0].rejected[0].env == {WRONG: "1"}'
}

test_cure_that_breaks_another_check_is_rejected() {
    use_openmpi
    without_generic_cures
    site_rule site-fault 'confirmed_by_cure: true, when: {checks: ["bcast.*"]}, remedies: [{text: "two links", env: [
        {op: "set", name: "OMPI_MCA_btl_tcp_exclusivity", value: "65536"}]}]'
    export OMPI_MCA_btl_tcp_bandwidth=10000
    inject bcast flip CURED_BY=OMPI_MCA_btl_tcp_exclusivity=65536
    expect_verdict broken --only bcast.contiguous,allgatherv.derived --timeout 3
    expect_json '.findings[0] | .fault == "site-fault" and (.rejected[0].reason | test("allgatherv.derived fails"))'
}

test_fault_that_goes_away_by_itself_proves_no_cure() {
    use_openmpi
    inject allgatherv flip RANK=1 LAUNCHES=2 STATE="$SCRATCH/state"
    site_rule site-fault 'remedies: [{text: "luck", env: [{op: "set", name: "FIX", value: "1"}]}]'
    expect_verdict broken --only allgatherv.contiguous
    expect_json 'cures == [] and (.findings[0].rejected[0].reason | test("did not come back"))'
}

test_intermittent_fault_is_not_cured_by_luck() {
    use_openmpi
    remedy_rule WRONG=1 FIX=1
    inject bcast flip EVERY=11 CURED_BY=FIX=1
    expect_verdict curable --only bcast.contiguous
    expect_json '.env == {FIX: "1"} and (check("bcast.contiguous") | .intermittent and .threshold_exact == false)'
}

test_users_value_blocks_a_cure() {
    use_openmpi
    remedy_rule FIX=1
    inject bcast flip CURED_BY=FIX=1
    FIX=mine expect_verdict broken --only bcast.contiguous
    expect_json '.findings[0].rejected[0].reason | test("your FIX=mine is in the way")'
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

test_two_faults_get_both_cures() {
    use_openmpi
    remedy_rule FIX=1
    export OMPI_MCA_btl_tcp_exclusivity=65536 OMPI_MCA_btl_tcp_bandwidth=10000
    inject bcast flip CURED_BY=FIX=1
    expect_verdict curable --only bcast.contiguous,allgatherv.derived --timeout 3
    expect_json '.env.FIX == "1" and (.findings | map([.fault, .cured])) ==
        [["site-fault", true], ["ompi-nested-type-striping", true]]'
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

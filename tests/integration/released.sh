# shellcheck shell=bash disable=SC2016
# Files that a release wrote must open whole in every later one. Add fixtures; never edit one.

RELEASED=$SOURCE/tests/fixtures/released/150bfe1
RELEASED_ID=54e463f4d3ac976b

use_released_cache() {
    cp -R "$RELEASED/cache" cache
    chmod -R go-w cache
    export MPIDOCTOR_CACHE_DIR=$SCRATCH/cache MPIDOCTOR_SITE_CACHE_DIR=$SCRATCH/site-cache
}

test_stored_result_is_listed_with_its_cure() {
    use_released_cache
    expect_exit 0 "$MPIDOCTOR" cache list --json
    expect_json '.damaged == [] and (.results | length == 1) and (.results[0] | .verdict == "curable"
        and .hosts == ["node1", "node2"] and .findings[0].env == {OMPI_MCA_pml_ob1_max_send_per_range: "1"})'
}

test_stored_result_is_published_whole_but_for_its_secrets() {
    local kind
    use_released_cache
    expect_exit 0 "$MPIDOCTOR" cache publish "$RELEASED_ID"
    for kind in json report; do
        expect_text cache/results/*/*."$kind" secret-value
        sed s/secret-value/withheld/ cache/results/*/*."$kind" | jq -S . >expected
        jq -S . site-cache/results/*/*."$kind" >published
        diff expected published || fail "publishing changed the .$kind file"
    done
}

test_report_becomes_a_bug_report_with_a_program_that_builds() {
    use_openmpi
    expect_exit 0 "$MPIDOCTOR" report bug --from "$RELEASED/cache/last-check.json"
    expect_text bug/report.md allgatherv.derived
    expect_text bug/report.md OMPI_MCA_pml_ob1_max_send_per_range=1
    expect_no_text bug/report.md secret-value
    expect_exit 0 "$MPICC" -Wall -Werror -o reproducer bug/reproducer.c
}

test_env_file_is_known_to_be_in_force() {
    use_openmpi
    # shellcheck source=/dev/null
    source "$RELEASED/env-file"
    expect_verdict healthy --only bcast.contiguous --env-file env.sh
    expect_json '.env_in_force == {OMPI_MCA_pml_ob1_max_send_per_range: "1"}'
    diff "$RELEASED/env-file" env.sh || fail "the env file was not written again as it was"
}

test_rules_of_both_versions_still_match_and_cure() {
    use_openmpi
    mkdir site
    # Under ids of their own, so that the shipped rules cannot answer for them.
    jq '.id = "first" | .priority = 1' "$RELEASED/rules/rule-schema-1.json" >site/first.json
    jq '.id = "second" | .priority += 1' "$RELEASED/rules/rule-schema-2.json" >site/second.json
    jq '.id = "my-app"' "$RELEASED/rules/app-schema-1.json" >site/app.json
    export MPIDOCTOR_DB_PATH=$SCRATCH/site

    inject bcast flip CURED_BY='OMPI_MCA_coll=^tuned,han,hcoll,ucc'
    expect_verdict curable --only bcast.contiguous --app my-app
    expect_json 'finding("first").cured'
    inject bcast flip TYPES=derived CURED_BY=OMPI_MCA_pml_ob1_max_send_per_range=1
    expect_verdict curable --only bcast.derived
    expect_json 'finding("second").cured'
}

# shellcheck shell=bash
# No file that others may read holds a secret. tests/unit/variables_test.c has the forms that one takes.

test_secrets_reach_no_stored_published_or_reported_file() {
    use_openmpi
    # On two hosts, the cure extends the user's list of variables to pass on.
    nodes_up 2
    export MPIDOCTOR_CACHE_DIR=$SCRATCH/cache MPIDOCTOR_SITE_CACHE_DIR=$SCRATCH/site-cache
    export UCX_API_TOKEN=secret-value OMPI_MCA_mca_base_env_list='DB_PASSWORD=secret-value;A=1'
    site_rule site-fault 'priority: 90, when: {checks: ["bcast.*"]}, remedies: [{text: "the fix",
        env: [{op: "set", name: "FIX", value: "1"}]}]'
    inject bcast flip CURED_BY=FIX=1
    expect_verdict curable --only bcast.contiguous \
        --launcher "env DB=sql://me:secret-value@db $NODES_LAUNCHER"
    expect_json '.env.OMPI_MCA_mca_base_env_list | test("secret-value.*FIX")'
    unset LD_PRELOAD
    expect_text cache/results/*/*.json '"UCX_API_TOKEN":"withheld"'
    expect_exit 0 "$MPIDOCTOR" cache publish "$(basename cache/results/*/*.json .json)"
    expect_exit 0 "$MPIDOCTOR" report bug
    expect_text bug/reproducer.sh 'DB_PASSWORD=withheld;A=1'
    expect_text site-cache/results/*/*.report sql://me:withheld@db
    expect_no_match -r secret-value cache/results/*/*.json site-cache bug
}

# shellcheck shell=bash
# The corruption of nested types over two links, on stock Open MPI.

build_heat_program() {
    OMPI_CC=cc "$MPICC" -O2 "$SOURCE/tests/fixtures/programs/heat_gather.c" -o heat
}

# TCP and shared memory side by side are two links on one node.
use_two_links_on_one_node() {
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=tcp,$1,self
    export OMPI_MCA_btl_tcp_exclusivity=65536 OMPI_MCA_btl_tcp_bandwidth=10000
}

expect_heat_finding() {
    expect_json 'finding("ompi-nested-type-striping") | .cured and (.layer | test("datatype engine"))
        and any(.links[]; test("heat/issues/1289"))'
    expect_json 'check("allgatherv.derived") | .status == "fail"
        and .passing_bytes > 0 and .threshold_bytes > .passing_bytes'
    expect_json 'check("allgatherv.contiguous").status == "pass"'
}

test_two_links_are_cured_and_stay_cured() {
    use_openmpi
    nodes_up 2
    build_heat_program
    expect_verdict curable --launcher "$NODES_LAUNCHER" --env-file cure.sh
    expect_heat_finding
    expect_json '.stack | .hosts == ["node1", "node2"] and .facts["transport.tcp"] == "eth0,eth1"'
    expect_json 'cures[0] | .env == {OMPI_MCA_pml_ob1_max_send_per_range: "1"} and .cost != null'
    expect_traffic_from node2 eth1 16000000
    expect_no_leftovers

    # The fault depends on the order of arrival, so one clean run may be luck.
    local faulty=false
    for _ in {1..10}; do
        launch_on_nodes "$SCRATCH/heat" >out 2>err || { faulty=true && break; }
    done
    $faulty || fail "the separate program never went wrong"
    # shellcheck source=/dev/null
    source ./cure.sh
    for _ in {1..3}; do
        expect_exit 0 launch_on_nodes "$SCRATCH/heat"
        expect_text out right
    done

    cp cure.sh first.sh
    expect_exit 0 "${WRAPPER[@]}" "$MPIDOCTOR" check --mpicc "$MPICC" --launcher "$NODES_LAUNCHER" \
        --env-file cure.sh
    expect_text out "healthy under these settings"
    cmp cure.sh first.sh || fail "the cure erased itself"
}

test_one_link_is_healthy() {
    use_openmpi
    nodes_up 1
    expect_verdict healthy --launcher "$NODES_LAUNCHER"
    expect_json '.env == {} and .findings == [] and .stack.facts["transport.tcp"] == "eth0"'
}

test_false_cure_is_rejected() {
    use_openmpi
    nodes_up 2
    site_rule larger-fragments 'priority: 90, confirmed_by_cure: true, when: {checks: ["*.derived"]},
        remedies: [{text: "larger fragments",
                    env: [{op: "set", name: "OMPI_MCA_btl_tcp_max_send_size", value: "1048576"}]}]'
    expect_verdict curable --launcher "$NODES_LAUNCHER" --only allgatherv --timeout 3
    expect_heat_finding
    expect_json '.findings[0].rejected[0] | .env.OMPI_MCA_btl_tcp_max_send_size == "1048576"
        and .verified == false and (.reason | test("allgatherv.derived fails"))'
    expect_json '.env | has("OMPI_MCA_btl_tcp_max_send_size") | not'
}

test_launch_line_that_overrides_the_cure_is_named() {
    use_openmpi
    use_two_links_on_one_node vader
    without_generic_cures
    expect_verdict broken --only allgatherv.derived --timeout 3 \
        --launcher "${MPIRUN[*]} -n 2 --mca pml_ob1_max_send_per_range 4"
    expect_json '.findings[0].rejected | map(.reason) |
        any(test("launch line overrides.*pml_ob1_max_send_per_range"))
        and any(test("you have set OMPI_MCA_pml=ob1, which conflicts"))'
    expect_json '.env == {}'
}

test_one_node_trigger() {
    use_openmpi
    use_two_links_on_one_node vader
    expect_verdict curable
    expect_heat_finding
}

test_one_node_trigger_on_openmpi5() {
    use_conda_mpi openmpi5
    use_two_links_on_one_node sm
    skip_fabric_search
    expect_verdict curable --only allgatherv
    expect_heat_finding
}

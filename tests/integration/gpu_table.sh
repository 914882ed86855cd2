# shellcheck shell=bash
# The capability table, and the applications' switches that follow from it.

test_a_crash_in_one_cell_costs_no_other_its_result() {
    use_working_gpu_stack
    SIMCUDA_CPU_ACCESS=device expect_verdict healthy --level full --only 'gpu.table.iallreduce.*,gpu.table.put.device.*'
    expect_json 'cells("iallreduce"; "pool") == ["warn", "warn"] and .env == {}'
    expect_json '[cells("iallreduce"; "device", "managed", "pinned"), cells("put"; "device")] | flatten == [range(8) | "pass"]'
}

test_openmpi5_crashes_in_iallreduce() {
    use_working_cuda_aware_mpi
    expect_verdict healthy --level full --only 'gpu.table.iallreduce.*,gpu.table.put.device.*'
    expect_json 'cells("iallreduce"; "device") == ["warn", "warn"] and cells("iallreduce"; "pool") == ["warn", "warn"]'
    expect_json '[cells("iallreduce"; "managed", "pinned"), cells("put"; "device")] | flatten == [range(6) | "pass"]'
    expect_json '(.findings | map(.fault)) == ["ompi-cuda-iallreduce"] and .env == {}'
}

test_required_cells_run_at_any_level_and_decide_the_verdict() {
    use_working_gpu_stack
    use_own_cache
    without_generic_cures
    inject iallreduce crash
    expect_exit 1 "$MPIDOCTOR" check --mpicc "$MPICC" --require iallreduce,get --only table
    expect_text out "device managed pinned pool mixed send ok ok ok ok ok"
    expect_text out "iallreduce crash - - - - get ok - - - -"
    expect_text out "FAIL gpu.table: iallreduce/device"
}

test_required_cell_is_cured() {
    use_working_gpu_stack
    site_rule site-fault 'priority: 90, when: {checks: ["gpu.table.iallreduce.*"]},
        remedies: [{text: "the fix", env: [{op: "set", name: "FIX", value: "1"}]}]'
    inject iallreduce flip FROM=1000 CURED_BY=FIX=1
    expect_verdict curable --require iallreduce --only 'gpu.table.iallreduce.device.*'
    expect_json 'cells("iallreduce"; "device") == ["pass", "fail"] and .env == {FIX: "1"}'
}

test_mixed_alltoallv_is_cured_on_openmpi5() {
    use_working_cuda_aware_mpi
    expect_verdict curable --require alltoallv/mixed --only 'gpu.table.alltoallv.mixed.*'
    expect_json 'cells("alltoallv"; "mixed") == ["pass", "fail"] and .env == {OMPI_MCA_btl_self_flags: "send"}'
}

# expect_both_distances [LAUNCHER OPTION]...
expect_both_distances() {
    nodes_up 1
    expect_verdict healthy --only 'gpu.table.send.*' --launcher "${NODES_LAUNCHER/node1:1,/node1:2,} \
-x LD_LIBRARY_PATH $* --oversubscribe -n 3 --mca mpi_yield_when_idle 1"
    expect_json '[.gpu_table[] | select(.status == "pass") | .distance] | group_by(.) | map(length) == [10, 10]'
    expect_traffic_from node2 eth0 5000000
}

test_within_and_between_hosts() {
    use_working_gpu_stack
    expect_both_distances -x SIMCUDA_CPU_ACCESS
}

test_within_and_between_hosts_on_openmpi5() {
    use_working_cuda_aware_mpi
    expect_both_distances
}

test_old_driver_costs_only_the_cells_that_it_lacks() {
    use_openmpi
    use_simulated_gpu
    add_library_path "$FIXTURES/cuda-old"
    run_probe 2 gpu.kernel gpu.table.send.pool.small.within gpu.table.send.pinned.small.within
    expect_text out '"item":2,"status":"skip","reason":"this driver or GPU has no memory pools"'
    expect_equal "$(grep -c '"item":[13],"status":"pass"' out)" 4
}

test_required_memory_that_the_gpu_lacks() {
    use_openmpi
    use_simulated_gpu
    SIMCUDA_FAULT=managed expect_verdict broken --only managed --require managed
    expect_json '.findings[0].summary | test("managed is required.*no managed memory")'
}

test_staging_switch_is_appended_and_kept() {
    use_openmpi
    use_simulated_gpu
    export PETSC_OPTIONS=-ksp_view
    expect_verdict curable --app petsc --only p2p --skip table --env-file env.sh
    expect_json '.env == {PETSC_OPTIONS: "-ksp_view -use_gpu_aware_mpi 0"} and .app.mode == "staging"'
    # shellcheck source=/dev/null
    source ./env.sh
    expect_verdict healthy --app petsc --only p2p --skip table
    expect_json '.env == {PETSC_OPTIONS: "-ksp_view -use_gpu_aware_mpi 0"}'
    expect_verdict broken --app petsc --only p2p --skip table --require gpu-aware
}

test_variable_whose_presence_counts_is_unset() {
    use_openmpi
    use_simulated_gpu
    GMX_FORCE_GPU_AWARE_MPI=0 expect_verdict curable --app gromacs --only p2p
    expect_json '.env == {GMX_DISABLE_DIRECT_GPU_COMM: "1", GMX_FORCE_GPU_AWARE_MPI: null}'
}

test_application_with_no_switch() {
    use_openmpi
    use_simulated_gpu
    expect_verdict broken --app mpi4py --only p2p
    expect_json '.env == {} and cures == [] and (.app.text | test("no .*switch"))'
}

test_staging_is_no_cure_while_host_memory_fails() {
    use_openmpi
    use_simulated_gpu
    without_generic_cures
    inject bcast flip
    expect_verdict broken --app tpetra --only bcast.contiguous
    expect_json '.env == {} and cures == []'
}

test_working_stack_gets_the_switch_for_direct_use() {
    use_working_gpu_stack
    expect_verdict healthy --app mpi4jax --only gpu
    expect_json '.env == {MPI4JAX_USE_CUDA_MPI: "1"} and .app.mode == "direct"'
    SIMCUDA_DEVICES=0 expect_verdict healthy --app mpi4jax --only gpu
    expect_json '.env == {} and .app.mode == "untested"'
}

test_switch_follows_from_the_cured_stack() {
    use_openmpi
    use_simulated_gpu
    site_rule site-fault 'priority: 90, when: {families: ["device-pointers"]},
        remedies: [{text: "the fix", env: [{op: "set", name: "SIMCUDA_CPU_ACCESS", value: "device"}]}]'
    expect_verdict curable --app gromacs --only 'gpu.table.*send.device.*'
    expect_json '.app.mode == "direct" and .stack.gpu_aware.measured == "works with the cure"'
    # This MPI's query still says no, so GROMACS must be overruled.
    expect_json '.env == {SIMCUDA_CPU_ACCESS: "device", GMX_FORCE_GPU_AWARE_MPI: "1", GMX_ENABLE_DIRECT_GPU_COMM: "1"}'
}

test_switch_follows_from_the_cured_openmpi5() {
    use_cuda_aware_mpi openmpi5
    local only='gpu.table.*send.device.*'
    expect_verdict curable --app gromacs --only "$only"
    expect_json '.env == {OMPI_MCA_opal_cuda_support: "1"} and .app.mode == "direct"'

    export OMPI_MCA_opal_cuda_support=1 GMX_DISABLE_DIRECT_GPU_COMM=1
    export MPIDOCTOR_APPLIED='{"schema":1,"changes":[{"name":"GMX_DISABLE_DIRECT_GPU_COMM","to":"1","for":"gromacs"}]}'
    expect_verdict healthy --app gromacs --only "$only"
    expect_json '.notes[0] | test("no longer needs GMX_DISABLE_DIRECT_GPU_COMM")'
}

test_fault_in_a_call_that_the_application_does_not_make() {
    use_working_gpu_stack
    without_generic_cures
    site_rule cuda-ipc-fault 'when: {checks: "launch"}'
    inject allreduce error
    local only='gpu.allreduce.contiguous,gpu.table.*send.device.*'
    expect_verdict healthy --app lammps --only "$only"
    expect_json 'ids("warn") == ["gpu.allreduce.contiguous"] and .app.mode == "direct"'
    expect_verdict broken --app horovod --only "$only"
}

test_vendor_rules_are_chosen_by_the_banner() {
    local vendor
    use_mpich
    use_simulated_gpu
    for vendor in 'Intel(R) MPI Library 2021.10:intel-mpi' 'MVAPICH2 Version : 2.3.7:mvapich' \
        'MPI VERSION : CRAY MPICH version 8.1.25:cray-mpich'; do
        LD_PRELOAD=$FIXTURES/banner/libbanner.so BANNER=${vendor%:*} expect_verdict broken --only gpu.p2p.contiguous
        expect_json ".findings[0] | .fault == \"${vendor##*:}-gpu-support\" and (.rejected | length > 0)"
    done
}

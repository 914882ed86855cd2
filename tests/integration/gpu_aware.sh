# shellcheck shell=bash
# Real MPIs on the simulated CUDA driver.

test_lammps_on_an_mpi_without_cuda() {
    use_openmpi
    use_simulated_gpu
    expect_verdict broken --env-file env.sh
    expect_json 'ids("fail") == ["gpu.p2p.contiguous"] and check("p2p.contiguous").status == "pass"'
    expect_json 'check("gpu.p2p.contiguous") | .symptom == "crash" and .threshold_bytes == 1'
    expect_json '(.stack.gpu_aware | .claimed == "no" and .measured == "fails") and IN(.launches; 1, 2, 3)'
    expect_json 'cells("send"; "managed") == ["pass", "pass"] and cells("send"; "device") == []
        and check("gpu.table").status == "skip"'
    expect_no_text out opal_cuda_support
    expect_no_text env.sh export

    expect_exit 1 "$MPIDOCTOR" check --mpicc "$MPICC" --app LAMMPS --skip nccl
    expect_text out "this MPI was built without CUDA"
    expect_text out "-pk kokkos gpu/aware off"
    expect_text out "fix use a CUDA-enabled build"
    expect_text out "https://docs.lammps.org/Speed_kokkos.html"
    expect_no_text out opal_cuda_support
}

test_mpich_without_cuda() {
    use_mpich
    use_simulated_gpu
    expect_verdict broken --only gpu
    expect_json '.findings[0].fault == "mpich-without-cuda"'
}

test_openmpi5_as_installed_is_cured_by_switching_cuda_on() {
    use_cuda_aware_mpi openmpi5
    expect_verdict curable --app lammps --env-file env.sh
    expect_json '.env == {OMPI_MCA_opal_cuda_support: "1"}'
    expect_json '.stack.gpu_aware | .built == "yes" and .claimed == "no" and .measured == "works with the cure"'
    expect_no_text out "gpu/aware off"

    # shellcheck source=/dev/null
    source ./env.sh
    use_simulated_nccl
    expect_verdict healthy --require gpu-aware,nccl
    expect_json '(.stack.gpu_aware | .claimed == "yes" and .measured == "works") and .launches == 1'
    expect_json 'check("gpu.allgatherv.contiguous").coverage.largest_bytes > 16 * 1024 * 1024'
}

test_every_device_pointer_check_can_fail() {
    local check
    use_working_gpu_stack
    export SIMCUDA_FAULT=copy
    for check in $("$MPIDOCTOR" list checks --json | jq -r '.checks[].id' | grep -E '^gpu.*(contiguous|derived)$'); do
        expect_probe_fault "$check" wrong-data --level full
    done
    for check in isend.pool.small put.managed.large get.device.large; do
        expect_probe_fault "gpu.table.$check.within" wrong-data
    done
}

test_required_capability_with_no_gpu() {
    use_openmpi
    hide_gpus
    expect_verdict broken --require gpu-aware --only gpu
    expect_json '.findings[0] | (.summary | test("gpu-aware is required.*no GPU")) and (.links | length > 0)'
}

# expect_gpu_cure FAULT ENV CLAIM: sends fail, whatever the query claims, and this cures them.
expect_gpu_cure() {
    expect_verdict curable --only gpu.p2p.contiguous,gpu.allreduce.contiguous
    expect_json "(finding(\"$1\") | .cured and .layer != null) and .env == $2"
    expect_json ".stack.gpu_aware | .claimed == \"$3\" and .measured == \"works with the cure\""
}

test_ucx_tls_without_cuda_is_edited() {
    use_working_cuda_aware_mpi
    use_ucx
    UCX_TLS=sm,self expect_gpu_cure ucx-tls-without-cuda '{UCX_TLS: "sm,self,cuda_copy"}' yes
    expect_json '.stack.facts["ucx.memory_domains"] | test("cuda")'
}

test_ucx_tls_without_cuda_on_openmpi4() {
    use_cuda_aware_mpi openmpi4
    use_ucx
    export OMPI_MCA_opal_cuda_support=1
    UCX_TLS=sm,self expect_gpu_cure ucx-tls-without-cuda '{UCX_TLS: "sm,self,cuda_copy"}' yes
}

test_openmpi4_as_installed_claims_support_and_crashes() {
    use_cuda_aware_mpi openmpi4
    expect_gpu_cure ompi-cuda-switched-off '{OMPI_MCA_opal_cuda_support: "1"}' yes
}

test_btl_list_without_smcuda() {
    use_cuda_aware_mpi openmpi4
    export OMPI_MCA_opal_cuda_support=1 OMPI_MCA_btl=self,vader
    expect_gpu_cure ompi-btl-without-cuda '{OMPI_MCA_btl: "self,vader,smcuda"}' yes
}

test_ucx_without_nvml_has_no_cuda_domain() {
    use_working_cuda_aware_mpi
    use_ucx
    [[ $(/sbin/ldconfig -p) != *libnvidia-ml.so.1* ]] || skip "needs a machine without NVML" "run on one with no NVIDIA driver"
    mkdir driver-only
    ln -s "$FIXTURES/cuda/libcuda.so.1" driver-only/
    LD_LIBRARY_PATH=${LD_LIBRARY_PATH/$FIXTURES\/cuda/$SCRATCH/driver-only} \
        expect_gpu_cure ucx-without-cuda '{OMPI_MCA_pml: "ob1"}' yes
    expect_json '.stack.gpu_aware.ucx == "no" and (.findings[0] | .layer == "UCX"
        and any(.remedies[]; .lasting and (.text | test("libnvidia-ml.so.1"))))'
    expect_verdict healthy --only gpu.p2p.contiguous
}

test_send_works_and_allreduce_dies() {
    use_cuda_aware_mpi openmpi5
    use_ucx
    expect_gpu_cure ompi-cuda-switched-off '{OMPI_MCA_opal_cuda_support: "1"}' no
    expect_json 'check("gpu.p2p.contiguous").status == "pass" and check("gpu.allreduce.contiguous").symptom == "crash"'
}

test_two_causes_of_one_crash_get_both_cures() {
    use_cuda_aware_mpi openmpi5
    use_ucx
    UCX_TLS=sm,self expect_gpu_cure ucx-tls-without-cuda \
        '{OMPI_MCA_opal_cuda_support: "1", UCX_TLS: "sm,self,cuda_copy"}' no
}

test_ipc_that_delivers_stale_data() {
    use_working_cuda_aware_mpi
    SIMCUDA_FAULT=ipc expect_verdict healthy --only gpu.p2p.contiguous
    SIMCUDA_FAULT=ipc-stale expect_gpu_cure cuda-ipc-fault '{OMPI_MCA_btl_smcuda_use_cuda_ipc: "0"}' yes
    expect_json 'check("gpu.p2p.contiguous").symptom == "wrong-data"'
}

test_right_but_slower_than_staging() {
    use_working_gpu_stack
    send_through_the_driver
    SIMCUDA_FAULT=slow-async expect_verdict healthy --only gpu.speed
    expect_json 'ids("warn") == ["gpu.speed"] and .findings[0].fault == "gpu-aware-slower"'
    # The fault's sleep makes these bounds certain. Which way has more bandwidth depends on the machine.
    expect_json '.gpu_speed.direct | .latency_ns >= 2e6 and .bytes_per_second <= 4 * 1024 * 1024 / 0.002'
    expect_json '[.gpu_speed | (.direct, .staged) | (.latency_ns, .bytes_per_second)] | all(. > 0)'
}

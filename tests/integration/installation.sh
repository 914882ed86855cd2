# shellcheck shell=bash
# One installation, moved, serves every MPI.

test_moved_installation_serves_two_mpis_for_a_plain_user() {
    use_mpich
    use_openmpi
    mkdir -p first/share/mpidoctor/probe/mpi
    echo '#error left by an older release' >first/share/mpidoctor/probe/mpi/renamed.c
    cmake --install "$BUILD" --prefix "$SCRATCH/first" >out
    mv first "moved here"
    mkdir -m 777 home
    chmod 755 .
    MPIDOCTOR="$SCRATCH/moved here/bin/mpidoctor"
    WRAPPER=(env -u MPIDOCTOR_CACHE_DIR -u XDG_CACHE_HOME "HOME=$SCRATCH/home")
    ((EUID != 0)) || WRAPPER+=(setpriv --reuid=65534 --regid=65534 --clear-groups)

    MPICC=mpicc expect_verdict healthy --only bcast
    [[ ! -e home/.cache/mpidoctor/probes ]] || fail "the ready-made probe was not used"
    MPICC=mpicc.mpich expect_verdict healthy --only bcast
    MPICC=mpicc.openmpi expect_verdict healthy --only bcast
    expect_equal "$(find home -name mpidoctor-probe | wc -l)" 1

    echo earlier >home/env.sh
    chmod 444 home/env.sh
    expect_exit 2 "${WRAPPER[@]}" "$MPIDOCTOR" check --env-file home/env.sh
    expect_text err "Permission denied"
}

test_prepared_probe_needs_no_compiler() {
    use_mpich
    local pids=() pid
    for _ in 1 2; do
        "$MPIDOCTOR" prepare --mpicc "$MPICC" --probe-dir shared >>paths &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do
        wait "$pid" || fail "two at once got in each other's way"
    done
    expect_equal "$(sort -u paths)" "$(find "$SCRATCH/shared" -name mpidoctor-probe)"

    mkdir bin
    ln -s /bin/false bin/gcc
    PATH=$SCRATCH/bin:$PATH expect_verdict healthy --only bcast --probe-dir shared
    PATH=$SCRATCH/bin:$PATH expect_verdict unknown --only bcast --probe-dir elsewhere
}

test_build_without_gpu_headers() {
    use_openmpi
    use_simulated_gpu
    cmake -S "$SOURCE" -B build -DMPIDOCTOR_GPU=OFF -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=Debug >out
    expect_text out "GPU checks are off"
    # The headers reach only this library, so the advisor need not be compiled again.
    cmake --build build --parallel 2 --target probe_support >out
    install -D "$MPIDOCTOR" build/bin/mpidoctor
    MPIDOCTOR=$SCRATCH/build/bin/mpidoctor

    expect_verdict unknown
    expect_text err "built without cuda.h"
    expect_verdict healthy --skip gpu,nccl
    SIMCUDA_DEVICES=0 expect_verdict healthy --only gpu
    expect_json 'check("gpu.p2p.contiguous").reason | test("GPU checks are off")'
}

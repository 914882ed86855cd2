# shellcheck shell=bash disable=SC2034,SC2016
# For the tests of stored results and of the hooks that read them.

HOOKS=$BUILD/share/mpidoctor/hooks
ONE_CHECK=(--only bcast.contiguous)

# Open MPI as the MPI on PATH, beside mpidoctor, with a cache of this test's own.
use_own_store() {
    use_openmpi
    mkdir bin home
    ln -s "$(command -v mpicc.openmpi)" bin/mpicc
    ln -s "$(command -v mpirun.openmpi)" bin/mpirun
    ln -s "$(command -v orted)" "$MPIDOCTOR" bin/
    export PATH=$SCRATCH/bin:$PATH HOME=$SCRATCH/home MPIDOCTOR_CACHE_DIR=$SCRATCH/cache
    export OMPI_MCA_rmaps_base_oversubscribe=1
    # It saves each launch a search for fabrics.
    export OMPI_MCA_pml=ob1
    MPICC=mpicc
}

# A copy that other users can run, wherever the build is.
install_for_all() {
    cmake --install "$BUILD" --prefix "$SCRATCH/prefix" >out
    chmod 755 .
    MPIDOCTOR=$SCRATCH/prefix/bin/mpidoctor
    HOOKS=$SCRATCH/prefix/share/mpidoctor/hooks
    ln -sf "$MPIDOCTOR" bin/
}

as_nobody() {
    setpriv --reuid=65534 --regid=65534 --clear-groups "$@"
}

# fault_cured_by VALUE: a broadcast goes wrong unless FIX has this value.
fault_cured_by() {
    without_generic_cures
    FIX=$1 site_rule site-fault 'priority: 90, when: {checks: ["bcast.*"]},
        remedies: [{text: "the fix", env: [{op: "set", name: "FIX", value: env.FIX}]}]'
    inject bcast flip "CURED_BY=FIX=$1"
}

fault_with_no_cure() {
    without_generic_cures
    site_rule site-fault 'priority: 90, when: {checks: ["bcast.*"]}'
    inject bcast flip
}

store_verdict() {
    expect_verdict "$1" "${ONE_CHECK[@]}" "${@:2}"
}

# store_cure CHANGES: a result with these changes, in JSON, as the cure of a fault of the stack.
store_cure() {
    store_verdict healthy
    rewrite_entry --argjson cure "$1" '.findings = [{fault: "test", summary: "a fault",
        checks: ["bcast.contiguous"], advice: [], links: [], scope: "stack", hosts: [], known: true,
        wrong_data: true, minor: false, tried: true, cured: true, cure: $cure}]'
}

# rewrite_entry ARGUMENT...: puts the only entry through jq, and names it after its new digest.
rewrite_entry() {
    local path hash=$((0xcbf29ce484222325)) byte
    path=$(echo cache/results/*/*.json)
    jq -jc "$@" "$path" >entry
    for byte in $(od -An -v -tu1 entry); do
        hash=$(((hash ^ byte) * 0x100000001b3))
    done
    rm "$path"
    mv entry "${path%/*}/$(printf %016x "$hash").json"
}

# expect_miss REASON [COMMAND PREFIX]...
expect_miss() {
    expect_exit 4 "${@:2}" "$MPIDOCTOR" env
    expect_equal "$(cat out)" ""
    expect_text err "$1"
}

# use_modules lmod|tcl: defines `module`, and MODULE_HOOK and MODULE_SUFFIX for its files.
use_modules() {
    use_module_program "$1"
    MODULE_HOOK=$HOOKS/module.tcl MODULE_SUFFIX=
    [[ $1 == tcl ]] || MODULE_HOOK=$HOOKS/module.lua MODULE_SUFFIX=.lua
    export MODULEPATH=$SCRATCH/modules-$1
    mkdir -p "$MODULEPATH"
}

module() {
    local code
    # A refusal comes with code that fails; a crash comes with none.
    code=$("$MODULE_PROGRAM" bash "$@") || [[ $code ]] || fail "module $* crashed"
    eval "$code"
}

# write_mpi_module NAME [SED SCRIPT FOR THE HOOK]
write_mpi_module() {
    {
        if [[ $MODULE_SUFFIX ]]; then
            echo "prepend_path('PATH', '$SCRATCH/mpi')"
        else
            printf '#%%Module\nprepend-path PATH %s\n' "$SCRATCH/mpi"
        fi
        sed "${2-}" "$MODULE_HOOK"
    } >"$MODULEPATH/$1$MODULE_SUFFIX"
}

# shellcheck shell=bash
# Generated datatypes: a fault that only they meet is found, shrunk, and handed on as a program.

use_openmpi_that_ends_at_once() {
    use_openmpi
    without_generic_cures
    export OMPI_MCA_odls_base_sigkill_timeout=0
}

expect_smallest_subarray() {
    expect_json "ids(\"fail\") == [\"datatypes.generated\"] and (check(\"datatypes.generated\") |
        .symptom == \"$1\" and .variant == \"send/1/char/subarray,0,1,1,0.char\" and .ranks == [1])"
    expect_json 'check("datatypes.generated").detail | endswith("Smallest case: MPI_Isend of 1 x char, "
        + "received as 1 x subarray(C order, size {1}, subsize {1}, start {0}, of char)")'
}

test_wrong_data_is_shrunk_and_becomes_a_program() {
    use_openmpi_that_ends_at_once
    inject recv flip TYPES=subarray RANK=1
    expect_verdict broken --only datatypes
    expect_smallest_subarray wrong-data
    jq '.level = "full"' out >result.json
    expect_exit 0 "$MPIDOCTOR" report bug --from result.json
    OMPI_CC=cc "$MPICC" -Wall -Wextra -Werror bug/reproducer.c -o reproducer
    expect_exit 1 "${MPIRUN[@]}" -n 2 ./reproducer
    expect_text out "wrong: rank 1, offset 0"
    unset LD_PRELOAD
    expect_exit 0 "${MPIRUN[@]}" -n 2 ./reproducer
}

# write_programs CASE...: bug/reproducer.c, bug/reproducer-2.c and so on.
write_programs() {
    jq -n '{schema: 1, verdict: "broken", stack: {ranks: 2}, findings: $ARGS.positional |
        map({fault: "test", cases: [{id: "datatypes.generated", variant: .}]})}' --args "$@" >result.json
    expect_exit 0 "$MPIDOCTOR" report bug --from result.json
    expect_exit 0 test -e "bug/reproducer-$#.c"
    sed -i 's/define ROUNDS .*/define ROUNDS 2/' bug/*.c
}

test_programs_for_the_other_calls_pass_on_a_sound_stack() {
    local program
    use_mpich
    write_programs \
        pack/5/indexed,2,-3,2,-2.resized,4,12.int/struct,1,0,1,-32.vector,2,1,3.int.contiguous,2.int \
        allgather/3/hvector,3,1,0.float/resized,-8,40.hindexed,2,16,0,4,3,-8.float \
        status/5/int/indexed_block,2,3,-2.int packed/3/dup.short/vector,2,1,3.short \
        bottom/3/hindexed_block,1,32,-16.double_int/double_int freed/9/short_int/dup.short_int \
        alltoallv/3/vector,2,1,-2.float_int/contiguous,3.float_int
    for program in bug/*.c; do
        "$MPICC" -std=c99 -Wall -Wextra -Werror "$program" -o program
        expect_exit 0 "${MPIRUN[@]}" -n 2 ./program
        expect_text out right
    done
}

test_crash_is_shrunk_and_then_matched() {
    use_openmpi_that_ends_at_once
    site_rule of-the-first-case 'priority: 90, when: {checks: ["datatypes.*"], variants: ["*double*"]}'
    site_rule of-the-smallest 'priority: 80, when: {checks: ["datatypes.*"], variants: ["send/1/char/*"]}'
    inject recv crash TYPES=subarray RANK=1
    expect_verdict broken --only datatypes
    expect_smallest_subarray crash
    expect_json '[.findings[].fault] == ["of-the-smallest"]'
}

test_mpich_agrees_with_the_oracle_but_for_a_known_crash() {
    use_mpich
    use_own_cache
    expect_exit 0 "$MPIDOCTOR" check --mpicc "$MPICC" --level full --only datatypes --seed 1 -n 1
    expect_text out "healthy, with the warnings above"
    expect_no_text out "add --seed"
    cp cache/last-check.json out
    # That case is the last, so all before it were right.
    expect_json '[.findings[].fault] == ["mpich-get-elements-divides-by-zero"]
        and (check("datatypes.generated") | has("other_variants") | not)'
}

test_one_known_defect_hides_no_other() {
    use_mpich
    expect_verdict healthy --level full --only datatypes --seed 1
    expect_json '[.findings[].fault] == ["mpich-packed-into-mixed-type", "mpich-get-elements-divides-by-zero"]'
    expect_no_text out "Smallest case"
}

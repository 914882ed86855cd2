# shellcheck shell=bash
# Corrupted nested types, on two nodes with two links. It counts as cured only if a separate program, which
# gathers as Heat does, is right under the env file.
source "$SOURCE/tests/proof/common.sh"

program_is_right_with_cure() (
    # shellcheck source=/dev/null
    source ./cure.sh || return
    launch_on_nodes "$FIXTURES/programs/heat_gather" >printed 2>&1 && grep -qx right printed
)

prove_heat() {
    local run runs=${PROOF_COUNT:-20} cured=0 start seconds result
    use_openmpi
    hide_gpus
    use_two_nodes 2
    heading run seconds result
    for ((run = 1; run <= runs; run++)); do
        rm -f cure.sh
        start=$EPOCHREALTIME
        check_into out --launcher "$NODES_LAUNCHER" --env-file cure.sh
        seconds=$(jq -n "($EPOCHREALTIME - $start) * 10 | round / 10")
        if holds out '.verdict == "curable"
            and any(.findings[]; .fault == "ompi-nested-type-striping" and .cured)' &&
            program_is_right_with_cure; then
            result=cured cured=$((cured + 1))
        else
            result="MISSED $(keep out)"
        fi
        row "$run" "$seconds" "$result"
    done
    echo "Two-link corruption caught and cured: $cured of $runs"
    ((cured == runs))
}

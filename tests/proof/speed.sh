# shellcheck shell=bash
# The speed targets, on Debian's Open MPI. Needs hyperfine, GNU time, and root for the two-link corruption.
source "$SOURCE/tests/proof/common.sh"

# medians TURNS COMMAND...: a JSON array of seconds. In turns, so that all meet the same load.
medians() {
    local turn
    rm -f turn*.json
    for turn in $(seq "$1"); do
        hyperfine -N -r 1 --export-json "turn$turn.json" "${@:2}" >out 2>err || fail "a timed command failed"
    done
    jq -s '[.[].results | map(.mean)] | transpose | map(sort | .[length / 2 | floor])' turn*.json
}

# say TEXT: a jq string about the JSON on standard input.
say() {
    jq -r "def short: . * 100 | round / 100; def ms: . * 1000 | round; $1"
}

time_against_peers() {
    local launch="${MPIRUN[*]} -n 2" check="$MPIDOCTOR check --mpicc $MPICC"
    heading work seconds "ms above a bare launch" ratio target
    medians 11 "$launch $FIXTURES/programs/empty" \
        "$launch $(osu allgatherv) -c -m 1:16777216 -i 1 -x 0 -u 0" \
        "$launch $PROOF_IMB Allgatherv -msglog 0:24 -iter 1" \
        "$launch $PROBE allgatherv.contiguous:even:$(jq -nr '[range(25) | pow(2; .)] | join(",")')" \
        "$check --only allgatherv.contiguous" "$check" >timed.json
    # shellcheck disable=SC2016
    say '.[0] as $bare | (([.[1], .[2]] | min) - $bare) as $peer
        | def cells: "\(short) | \(. - $bare | ms)";
          def of_peer: "\(cells) | \((. - $bare) / $peer | short) of the faster peer";
        "| a bare launch | \($bare | cells) | | |",
        "| Allgatherv, OSU | \(.[1] | cells) | | |",
        "| Allgatherv, IMB | \(.[2] | cells) | | |",
        "| Allgatherv, the probe on their sizes | \(.[3] | of_peer) | 0.2 |",
        "| `check --only allgatherv.contiguous` | \(.[4] | of_peer) | |",
        "| `check` | \(.[5] | cells) | \(.[5] / $bare | short) bare launches | 2 |"' <timed.json
}

# cost COMMAND...: the seconds, and the KiB of the largest process, of the fastest of three runs.
cost() {
    rm -f costs
    for _ in 1 2 3; do
        expect_exit 0 env time -a -o costs -f '[%e, %M]' "$@"
    done
    jq -sc min costs
}

# bare_cost RANKS: the same of a bare launch, with a rank's memory, as there the launcher is the largest.
bare_cost() {
    rm -f ranks
    expect_exit 0 "${MPIRUN[@]}" -n "$1" env time -a -o ranks -f %M "$FIXTURES/programs/empty"
    cost "${MPIRUN[@]}" -n "$1" "$FIXTURES/programs/empty" | jq -c --slurpfile kib ranks '[.[0], ($kib | max)]'
}

# growth LABEL TRAFFIC: reads the costs of a bare launch and of the work, small and then large.
growth() {
    jq -s . | say "def grown(\$i): (.[3][\$i] - .[2][\$i]) / (.[1][\$i] - .[0][\$i]) | short;
        \"| $1 | $2 | \\(grown(0)) | \\(grown(1)) |\""
}

time_growth() {
    local bytes ranks
    heading "ten times the" traffic time "memory of a rank"
    for bytes in 6400000 64000000; do
        bare_cost 2
        cost "${MPIRUN[@]}" -n 2 "$PROBE" --level full "allgatherv.contiguous:even:$bytes:40"
        expect_text out "\"steps\":40,\"bytes\":$bytes,"
    done | growth "bytes: Allgatherv of 6.4 and 64 MB" 10
    for ranks in 2 20; do
        bare_cost "$ranks"
        cost "$MPIDOCTOR" check --mpicc "$MPICC" -n "$ranks"
    done | growth "ranks: \`check\` on 2 and 20" "10 (Allreduce) to 190 (Allgatherv)"
}

prove_speed() {
    use_openmpi
    use_one_plain_node
    PROBE=$("$MPIDOCTOR" prepare --mpicc "$MPICC")
    time_against_peers
    heading "of memcpy's speed (target: 0.8)" {bytes,ints,doubles}": "{fill,verify}
    "$BUILD/tests/proof/buffers"
    time_growth
    source "$SOURCE/tests/proof/heat.sh"
    PROOF_COUNT=3 prove_heat
}

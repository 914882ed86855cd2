# shellcheck shell=bash
# The scripts that measure and fuzz refuse bad arguments before they install or launch anything.

# expect_refused TEXT SCRIPT [ARGUMENT]...
expect_refused() {
    expect_exit 2 "$SOURCE/tests/$2/run" "${@:3}"
    expect_text err "$1"
    expect_equal "$(cat out)" ""
}

test_bad_arguments_are_refused() {
    PROOF_LEVELS=quik expect_refused "among quick full; not 'quik'" proof survey here debian-mpich
    expect_refused "among debian-openmpi debian-mpich" proof survey here debian-foo
    expect_refused "OSU: no osu_allgatherv below ." proof speed . /bin/true
    expect_refused "OSU: no osu_latency below ." proof detection . /bin/true
    expect_refused "IMB: absent is no program" proof accuracy . absent
    expect_refused "wrong number of arguments for heat" proof heat 1 2
    expect_refused "no target 'nosuch'" fuzz 10 nosuch
    expect_refused "The targets are: entry events hosts" fuzz hosts hosts
    expect_exit 0 "$SOURCE/tests/fuzz/run" --help

    mkdir tests
    cp -r "$SOURCE/tests/proof" tests
    SOURCE=. expect_refused "run tests/run first" proof heat
}

test_survey_fails_when_a_check_gives_no_report() {
    use_mpich
    PROOF_DIR=$PWD PROOF_MPIS=debian-mpich PROOF_NODES=1 PROOF_LEVELS=quick PROOF_SKIP=nosuch \
        expect_exit 1 "$LIB/run-test" "$BUILD" "$SOURCE/tests/proof/survey.sh" prove_survey
    expect_text out "NO REPORT"
    expect_text err nosuch
}

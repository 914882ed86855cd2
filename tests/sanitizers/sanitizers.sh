# shellcheck shell=bash
# Only in a build with MPIDOCTOR_SANITIZE.

test_report_fails_a_test_that_ignores_the_exit_status() {
    local misbehave=$BUILD/tests/sanitizers/misbehave
    echo "freed() { $misbehave || true; }; overflow() { $misbehave overflow || true; }" >suite.sh
    expect_exit 1 "$LIB/run-test" "$BUILD" suite.sh freed
    expect_text err heap-use-after-free
    expect_exit 1 "$LIB/run-test" "$BUILD" suite.sh overflow
    expect_text err "signed integer overflow"
    expect_exit 86 env -i "$misbehave"
    expect_exit 86 env -i "$misbehave" overflow
    expect_exit 0 env ASAN_OPTIONS=help=1 "$MPIDOCTOR" --version
    expect_text err AddressSanitizer
}

test_probe_runs_clean() {
    use_openmpi
    hide_gpus
    expect_exit 0 "${MPIRUN[@]}" -n 2 "$BUILD/tests/sanitizers/sanitized-probe" --timeout=100
    expect_no_text out '"event":"failure"'
    (($(grep -c '"status":"pass"' out) >= 20)) || fail "few checks ran"
}

# shellcheck shell=bash disable=SC2016
# The helpers of the other suites fail when they should. So that a broken helper cannot vouch for
# itself, ends_with judges in plain shell.

# ends_with STATUS TEXT BODY: a test with that body ends so, and prints that.
ends_with() {
    local status=0
    echo "body() { $3"$'\n}' >suite.sh
    "$LIB/run-test" "$BUILD" suite.sh body >printed 2>&1 || status=$?
    if [[ $status != "$1" || $(<printed) != *"$2"* ]]; then
        echo "status $status, not $1 with '$2', from: $3"$'\n'"$(<printed)"
        exit 1
    fi
}

passes() {
    ends_with 0 "" "$1"
}

# fails TEXT BODY: the last command would hide a failure that did not end the test.
fails() {
    ends_with 1 "$1" "$2"$'\ntrue'
}

test_expect_json() {
    local report='echo "{\"checks\": [{\"id\": \"a.b\", \"status\": \"pass\"}], \"findings\": []}" >out'
    passes "$report; expect_json 'check(\"a.b\").status == \"pass\", (ids(\"pass\") | includes([\"a.b\"]))'"
    fails "not true" "$report; expect_json 'ids(\"pass\") | includes([\"a\"])'"
    fails "no check absent" "$report; expect_json 'check(\"absent\").status != \"fail\"'"
    fails "no finding absent" "$report; expect_json 'finding(\"absent\").cured | not'"
    fails "not true" "$report; expect_json false"
    fails "not true" "$report; expect_json 'false, true'"
    fails "not true" "$report; expect_json '.findings[].cured'"
    fails "not true" "$report; expect_json .findings"
    fails "not true" "$report; expect_json 'true and'"
    fails "not true" 'expect_json true'
    fails "not true" ': >out; expect_json true'
    fails "not true" 'echo "{} {}" >out; expect_json true'
    fails "not true" 'echo "{} noise" >out; expect_json true'
}

test_expect_text_and_its_opposites() {
    local wrapped='printf "one\n    two\n" >file'
    passes "$wrapped; expect_text file 'one two'; expect_no_text file 'o*o'; expect_no_match ^two file"
    fails "lacks: three" "$wrapped; expect_text file three"
    fails "has: one two" "$wrapped; expect_no_text file 'one two'"
    fails "has: " "$wrapped; expect_no_text file '  two'"
    fails "no text to look for" "$wrapped; expect_text file ''"
    fails "cannot read absent" 'expect_text absent word'
    fails "cannot read absent" 'expect_no_text absent word'
    fails "gave: one" "$wrapped; expect_no_match ^one file"
    fails "No such file" 'expect_no_match -r word absent'
}

test_expect_exit_equal_and_verdict() {
    local advisor='MPICC=none MPIDOCTOR=./advisor; script advisor <<<'
    passes 'expect_exit 3 sh -c "exit 3"; expect_equal a a'
    fails "exit status 0, not 1" 'expect_exit 1 true'
    fails "exit status 127, not 1" 'expect_exit 1 ./absent'
    fails "got 'a', not '*'" 'expect_equal a "*"'
    fails "takes two values" 'expect_equal a a b'
    passes "$advisor'jq -n \"{schema: 1, verdict: \\\"healthy\\\"}\"'; expect_verdict healthy"
    fails "not true" "${advisor}true; expect_verdict healthy"
    fails "exit status 1, not 0" "${advisor}false; expect_verdict healthy"
}

test_expect_no_leftovers() {
    passes expect_no_leftovers
    fails "not ''" 'ln -s "$(command -v sleep)" mpirun; ./mpirun 100 &
        wait_until grep -qx mpirun /proc/$!/comm; (expect_no_leftovers) || kill $!'
    fails "exit status" 'pgrep() { return 127; }; expect_no_leftovers'
    fails "never came true" 'sleep() { :; }; wait_until false'
}

test_failure_that_the_shell_would_overlook() {
    fails "suite.sh:1: false" 'false'
    fails "suite.sh:1: false" 'expect_equal "$(false)" ""'
    fails "suite.sh:1: false" 'expect_equal "$(false; echo a)" a'
    fails "exit status 1" 'for word in $(false | cat); do :; done'
    fails "exit status 1" 'local word=$(false)'
    fails "exit status 1" 'while read -r; do :; done < <(false)'
    fails "FAILED: lost" '(fail lost 2>/dev/null) || true'
    fails "FAILED: lost" 'fail lost & wait'
    ends_with 1 "" 'echo "$(<absent)"'
}

test_only_skip_skips() {
    unset MPIDOCTOR_REQUIRE_ALL_TESTS
    ends_with 77 "SKIPPED: needs absent; install it" 'needs_program absent'
    ends_with 77 "SKIPPED: needs absent" '(needs_program absent); false'
    ends_with 77 "SKIPPED: needs absent" 'echo "$(needs_program absent)"'
    fails "exit status 77" 'sh -c "exit 77"'
    fails "FAILED: first" '(fail first) || skip "needs more"'
    MPIDOCTOR_REQUIRE_ALL_TESTS=1 fails "may not skip" 'needs_program absent'
}

test_summary_tells_skips_from_passes() {
    unset MPIDOCTOR_REQUIRE_ALL_TESTS
    echo 'good() { :; }; bad() { echo "Test Passed."; false; }; slow() { exec sleep 100; }
        lacks() { skip "needs this" "get it"; }; other() { skip "needs that"; }' >suite.sh
    local name
    for name in good bad lacks.1 lacks.2 other slow; do
        echo "add_test($name [[$LIB/run-test]] [[$BUILD]] suite.sh ${name%.*})
            set_tests_properties($name PROPERTIES SKIP_RETURN_CODE 77)"
    done >CTestTestfile.cmake
    echo 'set_tests_properties(slow PROPERTIES TIMEOUT 0.1)' >>CTestTestfile.cmake
    TMPDIR=$SCRATCH expect_exit 8 ctest
    expect_equal "$("$LIB/summarize" Testing/Temporary/LastTest.log)" "
3 of 6 tests ran: 1 passed and 2 failed. 3 were skipped:
    2  needs this; get it
    1  needs that"
}

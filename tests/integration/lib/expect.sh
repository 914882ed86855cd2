# shellcheck shell=bash
# Running the advisor, and what to expect of it. Output is kept in the files `out` and `err`.

# Both leave a file for run-test, as the status of a subshell or a background job is easily lost.
fail() {
    {
        echo "FAILED: $*"
        tail -vn 400 out err 2>/dev/null || true
    } >>"$SCRATCH/.failed" 2>&1
    exit 1
}

# skip REASON [REMEDY]: tests/run groups the skipped tests by these words.
skip() {
    [[ -z ${MPIDOCTOR_REQUIRE_ALL_TESTS:-} ]] || fail "may not skip, and $1"
    echo "SKIPPED: $1${2:+; $2}" >"$SCRATCH/.skipped"
    exit 77
}

needs_root() {
    ((EUID == 0)) || skip "needs root" "run the tests as root, in a container or on a spare machine"
}

needs_program() {
    command -v "$1" >/dev/null || skip "needs $1" "install it and put it on PATH"
}

# expect_exit STATUS COMMAND...
expect_exit() {
    local expected=$1 status=0
    shift
    "$@" >out 2>err || status=$?
    ((status == expected)) || fail "exit status $status, not $expected, from: $*"
}

# expect_verdict VERDICT [OPTION]...: runs `check --json` on the MPI in $MPICC, through $WRAPPER.
expect_verdict() {
    local -A statuses=([healthy]=0 [broken]=1 [curable]=3 [unknown]=4)
    local verdict=$1
    shift
    expect_exit "${statuses[$verdict]}" "${WRAPPER[@]}" "$MPIDOCTOR" check --json --mpicc "$MPICC" "$@"
    expect_json ".schema == 1 and .verdict == \"$verdict\""
}

# expect_json FILTER: `out` holds one document, of which the filter gives true and nothing else.
expect_json() {
    # shellcheck disable=SC2016
    local helpers='def check($id): first(.checks[] | select(.id == $id)) // error("no check \($id)");
        def finding($id): first(.findings[] | select(.fault == $id)) // error("no finding \($id)");
        def ids($status): [.checks[] | select(.status == $status) | .id];
        def includes($all): $all - . == [];
        def cells($operation; $memory): [.gpu_table[] |
            select(.operation == $operation and .memory == $memory and .status != "skip") | .status];
        def cures: [.findings[].remedies[] | select(.verified)];'
    # With -e alone, jq 1.6 passes on empty input, and any jq looks only at the last result.
    jq -es "$helpers length == 1 and ([.[0] | ($1)] | unique == [true])" out >/dev/null || fail "not true: $1"
}

# has_text FILE TEXT: line breaks and indentation do not count.
has_text() {
    local content wanted
    content=$(tr -s ' \n' ' ' <"$1") || fail "cannot read $1"
    wanted=$(printf %s "$2" | tr -s ' \n' ' ')
    [[ ${wanted// /} ]] || fail "no text to look for in $1"
    [[ $content == *"$wanted"* ]]
}

expect_text() {
    has_text "$1" "$2" || fail "$1 lacks: $2"
}

expect_no_text() {
    ! has_text "$1" "$2" || fail "$1 has: $2"
}

# expect_no_match GREP_ARGUMENT...: unlike `! grep`, it fails when grep cannot search.
expect_no_match() {
    local status=0 found
    found=$(grep "$@" 2>&1) || status=$?
    ((status == 1)) || fail "grep $* gave: $found"
}

expect_equal() {
    (($# == 2)) || fail "expect_equal takes two values, not: $*"
    [[ $1 == "$2" ]] || fail "got '$1', not '$2'"
}

# The ids of this test's probes, launchers and daemons.
stack_processes() {
    local pid
    for pid in $(pgrep 'mpidoctor|mpirun|mpiexec|orte|prte|hydra|srun' || (($? == 1))); do
        if grep -qsxzF "TEST_TAG=$TEST_TAG" "/proc/$pid/environ"; then
            echo "$pid"
        fi
    done
}

expect_no_leftovers() {
    expect_equal "$(stack_processes)" ""
}

# wait_until COMMAND...
wait_until() {
    for _ in {1..600}; do
        if "$@"; then
            return 0
        fi
        sleep 0.1
    done
    fail "never came true: $*"
}

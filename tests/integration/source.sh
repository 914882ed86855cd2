# shellcheck shell=bash
# What must hold of the sources themselves.

test_the_list_of_checks_is_current() {
    "$SOURCE/docs/generate-check-list" "$MPIDOCTOR" >list.md
    diff list.md "$SOURCE/docs/check-list.md" >out || fail "run docs/generate-check-list >docs/check-list.md"
}

# dependencies ROOT...: "a b" for each folder a with a file that includes one of folder b.
dependencies() {
    local root
    for root in "$@"; do
        (cd "$root" && grep -rHoE '^#include "[a-z_/]+/' --include='*.[ch]' -- */) |
            sed -E 's,/[^/]*:#include ", ,; s,/$,,; s,^(checks|gpu)/[a-z]+,\1,; s, (checks|gpu)/[a-z]+, \1,'
    done
}

test_folders_form_no_cycle() {
    mkdir -p cycle/a cycle/b
    echo '#include "b/b.h"' >cycle/a/a.c
    echo '#include "a/a.h"' >cycle/b/b.c
    dependencies cycle >edges
    expect_exit 1 tsort edges

    dependencies "$SOURCE/advisor" "$SOURCE/probe" >edges
    expect_text edges "diagnose launch"
    expect_exit 0 tsort edges
}

test_the_advisor_names_no_check() {
    "$MPIDOCTOR" list checks --json | jq -r '.checks[].id | select(test("\\.")) | "\"\(.)\""' >ids
    expect_text ids '"bcast.contiguous"'
    expect_exit 1 grep -rFf ids "$SOURCE/advisor" --include='*.c'
}

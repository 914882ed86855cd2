# shellcheck shell=bash
# Our own declarations of CUDA and NCCL, the probe's and the simulators', against NVIDIA's headers.
# Ours step aside when a real one comes first, so the same sources are built both ways.

OUR_HEADERS=(probe/gpu/cuda/api.h probe/gpu/nccl_api.h fixtures/cuda/api.h fixtures/nccl/api.h)
REAL_HEADERS=()

# use_real_header NAME WORD: a header that lacks the word is too old. packaging/install-deps looks
# in the same places.
use_real_header() {
    local folder
    for folder in "$SOURCE"/.deps/gpu-headers/{targets/*/,}include \
        {"${CUDA_HOME:-/usr}","${NCCL_HOME:-/usr}",/usr/local/cuda,/usr}/include; do
        if grep -qsw "$2" "$folder/$1"; then
            REAL_HEADERS+=(-isystem "$folder" -include "$folder/$1")
            return
        fi
    done
    skip_without_conda "NVIDIA's cuda.h and nccl.h"
}

copy_our_sources() {
    use_real_header cuda.h cuCtxGetId
    use_real_header nccl.h ncclInProgress
    mkdir -p probe fixtures
    cp -r "$SOURCE/probe/gpu" probe
    cp -r "$SOURCE"/tests/fixtures/{cuda,nccl} fixtures
}

# A program that prints a line for each name that our headers declare.
write_lister() {
    cat <<'END'
#include "fixtures/nccl/api.h"
#include <stdio.h>
#define VALUE(name) printf(#name " is %lld\n", (long long)(name));
#define TYPE(name) printf(#name " has size %zu, alignment %zu, class %d\n", \
    sizeof(name), _Alignof(name), __builtin_classify_type(*(name *)0));
#define MEMBER(type, name) printf(#type "." #name " has offset %zu, size %zu\n", \
    offsetof(type, name), sizeof(((type *)0)->name));
/* A prototype is checked through its definition, so the link must find one. */
#define FUNCTION(name) { void *volatile address = name; puts(#name " is defined"); }
int main(void) {
END
    awk '
        function last_word(text) { sub(/[[;(].*/, "", text); sub(/.*[ *]/, "", text); return text }
        /^typedef void / { next }
        /^typedef struct \{/ { in_struct = 1; count = 0; next }
        in_struct && /^\}/ {
            in_struct = 0
            print "TYPE(" last_word($0) ")"
            for (i = 0; i < count; i++) print "MEMBER(" last_word($0) ", " members[i] ")"
            next
        }
        in_struct { members[count++] = last_word($0); next }
        /^typedef / { print "TYPE(" last_word($0) ")"; next }
        /^ +[A-Za-z0-9_]+ = / { print "VALUE(" $1 ")"; next }
        /^#define CU/ { print "VALUE(" $2 ")"; next }
        /^[A-Za-z].*\(/ { print "FUNCTION(" last_word($0) ")"; next }
        # Comments, the rest of a prototype, and macros that rename a function, which nm shows.
        /^(enum \{|\};|\/\*| \*|        |#(if|endif|include|pragma|define (cu|SIM))|$)/ { next }
        { print "#error no check for: " $0 }' "${OUR_HEADERS[@]}"
    echo '}'
}

# describe_interface [COMPILER OPTION]...: a definition that differs from its prototype stops it.
describe_interface() {
    local compile=(cc -std=c11 -D_GNU_SOURCE -Iprobe "$@")
    write_lister >lister.c &&
        "${compile[@]}" -shared -fPIC fixtures/cuda/*.c -o libcuda.so &&
        "${compile[@]}" -shared -fPIC fixtures/nccl/*.c -o libnccl.so &&
        "${compile[@]}" lister.c ./libnccl.so ./libcuda.so -o lister &&
        ./lister &&
        nm -D --defined-only --format=just-symbols libcuda.so libnccl.so
}

test_declarations_match_the_real_headers() {
    copy_our_sources
    describe_interface >ours
    describe_interface "${REAL_HEADERS[@]}" >real
    expect_exit 0 diff ours real
    expect_text real "CUDA_ERROR_NO_DEVICE is 100"
    expect_text real "ncclUniqueId has size 128"
    expect_text real "ncclRecv is defined"
}

test_a_wrong_declaration_is_noticed() {
    copy_our_sources
    describe_interface "${REAL_HEADERS[@]}" >real
    sed -i 's/NOT_READY = 600/NOT_READY = 601/; /define cuMemFree /d' probe/gpu/cuda/api.h
    sed -i 's/internal\[128\]/internal[132]/' probe/gpu/nccl_api.h
    sed -i 's/int type;/long type;/; s/(CUstream)1/(CUstream)2/' fixtures/cuda/api.h
    sed -i 's/ncclRemoteError = 6/ncclRemoteError = 8/' fixtures/nccl/api.h
    describe_interface >ours
    expect_exit 1 diff ours real
    local line
    for line in "CUDA_ERROR_NOT_READY is 601" cuMemFree "ncclUniqueId has size 132" \
        "CUmemLocation.id has offset 8" "CU_STREAM_LEGACY is 2" "ncclRemoteError is 8"; do
        expect_text out "< $line"
    done

    # In the prototype alone, and then in its definition too.
    sed -i 's/cuInit(unsigned flags)/cuInit(long flags)/' probe/gpu/cuda/api.h
    LC_ALL=C expect_exit 1 describe_interface
    expect_text err "conflicting types for 'cuInit'"
    sed -i 's/cuInit(unsigned int flags)/cuInit(long flags)/' fixtures/cuda/driver.c
    LC_ALL=C expect_exit 1 describe_interface "${REAL_HEADERS[@]}"
    expect_text err "conflicting types for 'cuInit'"
}

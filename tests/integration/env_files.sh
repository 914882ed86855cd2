# shellcheck shell=bash disable=SC2016,SC2034,SC2088
# Every format, read by the real program that it is for.

AWKWARD=$'it\'s "$(touch ran)" `touch ran` [exec touch ran] ]] {a} \\ \\\\n !! % #é'

# write_env_file FORMAT VALUE: a file that sets, unsets and appends, by way of a cure in force.
write_env_file() {
    use_openmpi
    WRAPPER=(env "VALUE=$2" "OPTIONS=-old -new 0" "MPIDOCTOR_APPLIED=$(jq -nc --arg value "$2" '
        {schema: 1, changes: [
            {name: "VALUE", from: null, to: $value, for: "test"},
            {name: "GONE", from: "1", to: null, for: "test"},
            {name: "OPTIONS", from: "-old", to: "-old -new 0", appended: "-new 0", for: "test"}]}')")
    expect_verdict healthy --only launch --format "$1" --env-file "env.$1"
}

record_in() {
    local record
    record=$(jq -r .MPIDOCTOR_APPLIED "$1")
    [[ $record != hex:* ]] || record=$(printf %b "$(jq -r '.MPIDOCTOR_APPLIED[4:] | gsub("(?<b>..)"; "\\x\(.b)")' "$1")")
    printf '%s\n' "$record"
}

# expect_applied VALUE COMMAND...: the command applies the file, then runs ./dump.
expect_applied() {
    printf '#!/bin/sh\nexec jq -n env\n' >dump
    chmod +x dump
    expect_exit 0 env GONE=1 OPTIONS=-mine "${@:2}"
    expect_equal "$(jq -r .VALUE out)" "$1"
    expect_json 'has("GONE") == false and .OPTIONS == "-mine -new 0"'
    expect_equal "$(record_in out | jq -r '.changes[0].to')" "$1"
    expect_exit 0 env "${@:2}"
    expect_json '.OPTIONS == "-new 0"'
    [[ ! -e ran ]] || fail "a value was run as code"
}

test_sh() {
    write_env_file sh "$AWKWARD"$'\nmore'
    expect_applied "$AWKWARD"$'\nmore' sh -euc '. ./env.sh; ./dump'
}

test_csh() {
    needs_program tcsh
    write_env_file csh "$AWKWARD"$'\nmore'
    expect_applied "$AWKWARD"$'\nmore' tcsh -fc 'source env.csh; ./dump'
}

test_fish() {
    needs_program fish
    write_env_file fish "$AWKWARD"$'\nmore'
    expect_applied "$AWKWARD"$'\nmore' fish --no-config -c 'source env.fish; and ./dump'
}

test_lua() {
    use_module_program lmod
    write_env_file lua "$AWKWARD"
    mkdir modules
    mv env.lua modules/cure.lua
    expect_applied "$AWKWARD" env MODULEPATH="$SCRATCH/modules" \
        bash -c 'eval "$($0 bash load cure)"; ./dump' "$MODULE_PROGRAM"
}

test_tcl() {
    use_module_program tcl
    write_env_file tcl "$AWKWARD"
    expect_applied "$AWKWARD" bash -c 'eval "$($0 bash load ./env.tcl)"; ./dump' "$MODULE_PROGRAM"

    needs_program tcsh
    needs_program fish
    local value="~/a:~ [bc] $AWKWARD"
    write_env_file tcl "$value"
    expect_applied "$value" bash -c 'eval "$($0 bash load ./env.tcl)"; ./dump' "$MODULE_PROGRAM"
    expect_applied "$value" fish --no-config -c "$MODULE_PROGRAM fish load ./env.tcl | source; ./dump"
    echo "eval \"\`$MODULE_PROGRAM tcsh load ./env.tcl\`\"" >load.csh
    expect_applied "$value" tcsh -fc $'source load.csh\n./dum?'
}

test_slurm() {
    write_env_file slurm "$AWKWARD"
    expect_equal "$(grep -v -e '^#' -e MPIDOCTOR_APPLIED env.slurm)" \
        "export VALUE=$AWKWARD"$'\nunset GONE\nexport OPTIONS=-old -new 0'
    expect_text err "slurm cannot append"
    write_env_file slurm $'one\nexport TWO=2'
    expect_text err "slurm cannot hold the value of VALUE"
    expect_no_match '^export TWO' env.slurm
}

test_dotenv() {
    write_env_file dotenv 'a "b" $c'
    expect_text err "dotenv cannot unset: unset GONE yourself"
    expect_equal "$(grep -v -e '^#' -e MPIDOCTOR_APPLIED env.dotenv)" $'VALUE=\'a "b" $c\'\nOPTIONS=\'-old -new 0\''
}

test_json() {
    write_env_file json "$AWKWARD"$'\nmore'
    expect_equal "$(jq -r .VALUE env.json)" "$AWKWARD"$'\nmore'
    expect_equal "$(jq -c '[has("GONE"), .GONE, .OPTIONS, has("MPIDOCTOR_APPLIED")]' env.json)" '[true,null,"-old -new 0",true]'
}

#%Module
# Applies mpidoctor's stored advice. For Environment Modules: add it to the end of each MPI's
# module file.
set mpidoctor mpidoctor ;# its full path, if it is not on PATH
set mpidoctor_refuse 0  ;# 1: the module does not load on a broken stack

# Unloading goes by the earlier values noted here, as the advice may have changed since.
set md_noted MPIDOCTOR_MODULE_[regsub -all {\W} [module-info name] _]

# Two modules may bring one cure. Each then notes the user's own value, and the last restores it.
set md_shared {}
foreach {md_other md_items} [array get env MPIDOCTOR_MODULE_*] {
    if {$md_other eq $md_noted} continue
    foreach {md_item md_name} [regexp -all -inline {(\w+)=?\w*} $md_items] {
        dict set md_shared $md_name $md_item
    }
}

# Environment Modules quotes none of [ ~ = for the shell.
proc md_keep_as_text {name value} {
    if {[module-info shelltype csh] && [regexp {^=|[[~]} $value]} {
        puts prestdout {if (! $?noglob) set noglob mpidoctor_glob;}
        puts stdout {if ($?mpidoctor_glob) unset noglob mpidoctor_glob;}
    } elseif {[string first ~ $value] >= 0} {
        switch [module-info shelltype] sh {
            puts stdout "export $name='[string map {' {'\''}} $value]';"
        } fish {
            puts stdout "set -gx $name '[string map {' {\'} \\ {\\}} $value]';"
        }
    }
    return $value
}

switch [module-info mode] load {
    catch {exec $mpidoctor env --hook module 2>@stderr} md_advice
    set ::errorInfo {} ;# or the module command reports our exit status as a crash
    if {$mpidoctor_refuse && [string match broken\n* $md_advice]} {
        puts stderr "mpidoctor found this MPI broken; MPIDOCTOR_DISABLE=1 loads it all the same"
        break
    }
    set md_earlier {}
    foreach md_line [split $md_advice \n] {
        lassign [split $md_line] md_action md_name md_hex
        if {$md_action ni {set unset}} continue
        set md_value [getenv $md_name \0]
        if {[dict exists $md_shared $md_name]} {
            lappend md_earlier [dict get $md_shared $md_name]
        } elseif {$md_value eq "\0"} {
            lappend md_earlier $md_name
        } else {
            lappend md_earlier $md_name=[binary encode hex [encoding convertto $md_value]]
        }
        if {$md_action eq "set"} {
            set md_value [encoding convertfrom [binary decode hex [string range $md_hex 1 end]]]
            setenv $md_name [md_keep_as_text $md_name $md_value]
        } else {
            unsetenv $md_name
        }
    }
    if {$md_earlier ne {}} {
        setenv $md_noted $md_earlier
    }
} unload {
    # While a module unloads, setenv unsets, and unsetenv with a value sets.
    if {[info exists env($md_noted)]} {
        foreach {md_item md_name md_was_set md_hex} [regexp -all -inline {(\w+)(=?)(\w*)} $env($md_noted)] {
            if {[dict exists $md_shared $md_name]} continue
            if {$md_was_set ne {}} {
                unsetenv $md_name [md_keep_as_text $md_name [encoding convertfrom [binary decode hex $md_hex]]]
            } else {
                setenv $md_name {}
            }
        }
        setenv $md_noted {}
    }
}

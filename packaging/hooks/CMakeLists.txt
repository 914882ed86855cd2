set(programs node-check pbs-prologue task-prolog)
ship_files(${data_dir}/hooks ${programs} job.sbatch module.lua module.tcl node-check.conf.example)
install(PROGRAMS ${programs} DESTINATION ${data_dir}/hooks)

# Makes a rule of each step that an experiment declares: see src/idiolect/experiments/base.py.

if workflow.is_main_process:
    for name in STUDY.corpora:
        for what, why in STUDY.skipped(name).items():
            print(f"Skipping {what} in {name}: {why}", file=sys.stderr)


for module, step in STEPS:

    rule:
        name:
            step.name
        input:
            partial(step_inputs, step),
        output:
            step_outputs(step),
        log:
            step_log(step),
        wildcard_constraints:
            **step_constraints(step),
        conda:
            partial(step_environment, step)
        threads: partial(step_threads, step)
        resources:
            gpu=partial(step_gpus, step),
            slurm_partition=partial(step_partition, step),
            mem_mb=step_request("mem_mb", step, step.memory_mb),
            runtime=step_request("runtime", step, step.minutes),
        params:
            call=partial(step_call, module, step),
            files=partial(step_files, step),
            hardware=partial(step_hardware, step),
        script:
            "../scripts/run_step.py"

# `rolecall serve` registers these. For a server of your own, see docs/deployment.md.
name: rolecall

# The flows come with the installed package, so there is no code to fetch.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: .

deployments:
  - name: rolecall
    entrypoint: rolecall.flows.extract.extract
    work_pool: &pool
      name: rolecall

  - name: rolecall
    entrypoint: rolecall.flows.train.train
    work_pool: *pool

  - name: rolecall
    entrypoint: rolecall.flows.distil.distil
    work_pool: *pool

  - name: rolecall
    entrypoint: rolecall.flows.score.score
    work_pool: *pool

  - name: rolecall
    entrypoint: rolecall.flows.ablate.ablate
    work_pool: *pool

  - name: rolecall
    entrypoint: rolecall.flows.benchmark.benchmark
    work_pool: *pool
    parameters:
      data: "{{ $ROLECALL_BENCHMARK_DATA }}"
      out: "{{ $ROLECALL_BENCHMARK_OUT }}"
    schedules:
      - slug: rerun
        cron: "0 3 * * *"
        timezone: UTC

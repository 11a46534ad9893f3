subdir('formats')

cli_sources = files(
  'arguments.c',
  'commands/commands.c',
  'commands/devices.c',
  'commands/diagnosis.c',
  'commands/doctor.c',
  'driver_cache.c',
  'failure.c',
  'help.c',
  'parallel.c',
  'report/report.c',
  'report/table.c',
  'selection.c',
  'workloads/add.c',
  'workloads/destinations.c',
  'workloads/distribution.c',
  'workloads/driver.c',
  'workloads/execution.c',
  'workloads/fp8_reference.c',
  'workloads/input.c',
  'workloads/job.c',
  'workloads/matmul.c',
  'workloads/matmul_operands.c',
  'workloads/matmul_reference.c',
  'workloads/matrix_input.c',
  'workloads/quantize.c',
  'workloads/reduce.c',
  'workloads/reduce_reference.c',
  'workloads/result.c',
  'workloads/scan.c',
  'workloads/sort.c',
  'workloads/sort_baseline.c',
  'workloads/sort_check.c',
  'workloads/sort_order.c',
  'workloads/stopwatch.c',
  'workloads/transpose.c',
  'workloads/widen.c',
)

# Everything but main, so that the tests can link it too.
cli_headers = include_directories('.')
cli_dependencies = [gpurun_static_dep, cjson, math, cc.find_library('dl', required: false)]
cli_library = static_library(
  'cli',
  cli_sources,
  format_sources,
  include_directories: cli_headers,
  dependencies: cli_dependencies,
)
cli_dep = declare_dependency(
  link_with: cli_library,
  include_directories: cli_headers,
  dependencies: cli_dependencies,
)

gpurun = executable('gpurun', 'main.c', dependencies: cli_dep, install: true)

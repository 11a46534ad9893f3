subdir('formats')

cli_sources += files(
  'arguments.c',
  'commands/commands.c',
  'commands/devices.c',
  'commands/diagnosis.c',
  'commands/doctor.c',
  'driver_cache.c',
  'failure.c',
  'help.c',
  'parallel.c',
  'progress.c',
  'selection.c',
  'watchdog.c',
  'workloads/destinations.c',
  'workloads/distribution.c',
  'workloads/driver.c',
  'workloads/execution.c',
  'workloads/fp8_reference.c',
  'workloads/input.c',
  'workloads/job.c',
  'workloads/job_mismatch.c',
  'workloads/matmul_operands.c',
  'workloads/matmul_reference.c',
  'workloads/matrix_input.c',
  'workloads/reduce_reference.c',
  'workloads/result.c',
  'workloads/sort_baseline.c',
  'workloads/sort_check.c',
  'workloads/sort_order.c',
  'workloads/stopwatch.c',
  'workloads/sum_accuracy.c',
  'workloads/widen.c',
)
subdir('report')
subdir('raytrace')
subdir('depth')
subdir('run')
subdir('probe')
subdir('bench')

cli_features = ['-DALGORITHMS=' + algorithm_commands]
foreach name, library : {'PNG': png, 'JPEG': jpeg, 'ASSIMP': assimp}
  cli_features += '-DHAVE_@0@=@1@'.format(name, library.found().to_int())
endforeach
# raytrace/assimp.c loads it by this name.
cli_features += '-DASSIMP_LIBRARY="libassimp.so.@0@"'.format(assimp.version().split('.')[0])
assimp = assimp.partial_dependency(compile_args: true, includes: true)

# Everything but main, so that the tests can link it too.
cli_headers = include_directories('.')
dl = cc.find_library('dl', required: false)
cli_dependencies = [gpurun_static_dep, cjson, math, dl, png, jpeg, assimp]
cli_library = static_library(
  'cli',
  cli_sources,
  format_sources,
  c_args: cli_features,
  include_directories: cli_headers,
  dependencies: cli_dependencies,
)
cli_dep = declare_dependency(
  link_with: cli_library,
  include_directories: cli_headers,
  dependencies: cli_dependencies,
)

gpurun = executable('gpurun', 'main.c', dependencies: cli_dep, install: true)
subdir('manual')

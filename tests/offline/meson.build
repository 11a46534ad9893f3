wrapped = []
foreach name : [
  'device_describe',
  'target_verify',
  'verdict',
  'program_load',
  'program_build',
  'kernel_create',
  'launch',
]
  wrapped += '-Wl,--wrap=gpurun_' + name
endforeach
executable(
  'gpurun-dry',
  'dry_run.c',
  objects: gpurun.extract_all_objects(recursive: false),
  c_args: '-Wno-unused-parameter',
  include_directories: private_headers,
  link_args: wrapped,
  dependencies: cli_dep,
)

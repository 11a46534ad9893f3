library_sources += files(
  'array/merge_sort.c',
  'array/operand.c',
  'array/operation.c',
  'array/radix_sort.c',
  'matrix/extent.c',
  'matrix/pack.c',
  'matrix/pieces.c',
  'matrix/plan.c',
  'matrix/product.c',
  'matrix/unit.c',
  'raytrace/layout.c',
  'runtime/activity.c',
  'runtime/buffer.c',
  'runtime/cache.c',
  'runtime/context.c',
  'runtime/device.c',
  'runtime/discovery.c',
  'runtime/error.c',
  'runtime/evaluate.c',
  'runtime/file.c',
  'runtime/launch.c',
  'runtime/library.c',
  'runtime/program.c',
  'runtime/selector.c',
  'runtime/signature.c',
  'runtime/source.c',
  'runtime/source_log.c',
  'runtime/stream.c',
  'runtime/target.c',
  'runtime/timing.c',
  'runtime/transfer.c',
  'runtime/tuning.c',
  'runtime/tuning_file.c',
  'runtime/types.c',
  'runtime/vendor/amd.c',
  'runtime/vendor/nvidia.c',
  'runtime/vendor/ptx.c',
  'runtime/vendor/units.c',
  'runtime/vendor/usage.c',
  'runtime/vendor/vendor.c',
  'runtime/verify.c',
  'runtime/version.c',
)
subdir('depth')

public_headers = include_directories('../include')
private_headers = include_directories('.')
xxhash = dependency('libxxhash').partial_dependency(compile_args: true, includes: true) # inlined

# The names of the tuning parameters, so that a misspelt one is refused before any work. Each
# algorithm declares its own, as {"family.name", ..}.
tunable_names = custom_target(
  input: library_sources,
  output: 'tunable_names.c',
  command: [find_program('runtime/list-tunables'), '@INPUT@'],
  capture: true,
)

libgpurun = both_libraries(
  'gpurun',
  library_sources,
  embedded_kernels,
  tunable_names,
  c_args: '-DGPURUN_VERSION="@0@"'.format(meson.project_version()),
  include_directories: [public_headers, private_headers],
  dependencies: [opencl, threads, math, xxhash, cjson],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)

gpurun_dep = declare_dependency(
  link_with: libgpurun,
  include_directories: public_headers,
  dependencies: opencl,
)
gpurun_static_dep = declare_dependency(
  link_with: libgpurun.get_static_lib(),
  include_directories: public_headers,
  dependencies: [opencl, threads, math, cjson],
)
meson.override_dependency(
  'gpurun',
  get_option('default_library') == 'static' ? gpurun_static_dep : gpurun_dep,
)

install_subdir('../include/gpurun', install_dir: get_option('includedir'))
import('pkgconfig').generate(
  name: 'gpurun',
  description: 'A thin runtime over OpenCL, with fast portable algorithms',
  libraries: libgpurun,
  requires: opencl,
)

project(
  'gpurun',
  'c',
  version: '0.3.0',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  cc.get_supported_arguments('-Wshadow', '-Wmissing-prototypes', '-Wvla'),
  language: 'c',
)

opencl = dependency('OpenCL')
threads = dependency('threads')
math = cc.find_library('m', required: false)
cjson = dependency('libcjson')

# Each algorithm's command, with its kernel in cl/, its host code in src/ and its descriptor in
# tools/gpurun/. The files that these call on are listed in their own folders.
algorithms = [
  ['add', 'array/add.cl', 'array/add.c', 'workloads/add.c'],
  ['reduce', 'array/reduce.cl', 'array/reduce.c', 'workloads/reduce.c'],
  ['scan', 'array/scan.cl', 'array/scan.c', 'workloads/scan.c'],
  ['sort', 'array/radix_sort.cl', 'array/sort.c', 'workloads/sort.c'],
  ['transpose', 'matrix/transpose.cl', 'matrix/transpose.c', 'workloads/transpose.c'],
  ['matmul', 'matrix/product.cl', 'matrix/matmul.c', 'workloads/matmul.c'],
  ['quantize', 'matrix/quantize.cl', 'matrix/quantize.c', 'workloads/quantize.c'],
  ['dequantize'], # in quantize's files
  ['bvh', 'raytrace/split.cl', 'raytrace/build.c', 'raytrace/bvh.c'],
  ['raytrace', 'raytrace/rays.cl', 'raytrace/trace.c', 'raytrace/raytrace.c'],
  ['depth', 'depth/patchmatch.cl', 'depth/matcher.c', 'depth/command.c'],
]
algorithm_commands = ''
kernel_names = []
library_sources = []
cli_sources = []
foreach row : algorithms
  algorithm_commands += 'COMMAND(@0@)'.format(row[0])
  if row.length() > 1
    kernel_names += row[1]
    library_sources += files('src' / row[2])
    cli_sources += files('tools/gpurun' / row[3])
  endif
endforeach

subdir('cl')
subdir('src')

# A project that includes this one gets the library alone, unless it asks for more.
tests = get_option('tests')
cli = get_option('cli').disable_auto_if(meson.is_subproject() and not tests.enabled())
if cli.disabled()
  assert(not tests.enabled() and not get_option('peers'), 'the tests and the peers need -Dcli')
  subdir_done()
endif

png = dependency('libpng', required: get_option('png'))
jpeg = dependency('libjpeg', required: get_option('jpeg'))
assimp = dependency('assimp', required: get_option('assimp'))
subdir('tools/gpurun')
meson.override_find_program('gpurun', gpurun)

if tests.enabled() or not meson.is_subproject()
  subdir('examples')
  subdir('tests')
endif
if get_option('peers')
  subdir('tools/peers')
endif

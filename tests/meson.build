subdir('fuzz')

cmocka = dependency('cmocka', required: get_option('tests'))
if not cmocka.found()
  subdir_done()
endif

# NAME is test_NAME.c, and FOLDER/NAME is FOLDER/test_NAME.c.
# The slowest come first, so that the cores finish together.
test_names = [
  'radix_sort',
  'matmul',
  'cli_matrix',
  'reduce',
  'scan',
  'merge_sort',
  'add',
  'quantize',
  'transpose',
  'lanes',
  'cli_sort',
  'cli_arrays',
  'cli_check',
  'cli_devices',
  'cli_usage',
  'sort_host',
  'cache',
  'launch',
  'program',
  'paths',
  'context',
  'memory',
  'vendor',
  'whole_outputs',
  'odd_inputs',
  'array_writer',
  'npy',
  'text',
]
support_sources = files(
  'cli.c',
  'files.c',
  'matrices.c',
  'samples.c',
  'shapes.c',
  'sorting.c',
  'support.c',
)
test_dependencies = {}
subdir('raytrace')
subdir('depth')
subdir('run')
subdir('probe')
subdir('bench')
subdir('faults')
subdir('offline')

test_support = static_library(
  'support',
  support_sources,
  include_directories: [private_headers, include_directories('.')],
  dependencies: [cli_dep, cmocka],
)

# To run a test program by hand, set these to absolute paths. GPURUN_DEVICE chooses the device,
# GPURUN_TEST_DATA names a folder of real files, and GPURUN_TEST_ALL widens pairs to all cases.
test_environment = {
  'GPURUN_TEST_CLI': gpurun.full_path(),
  'GPURUN_TEST_KERNELS': kernel_dir,
  'GPURUN_TEST_SOURCE': meson.project_source_root(),
  'GPURUN_TUNING': 'off',
  'XDG_CACHE_HOME': meson.current_build_dir() / 'cache',
}

fs = import('fs')
foreach name : test_names
  program = executable(
    'test_' + name.underscorify(),
    fs.parent(name) / 'test_@0@.c'.format(fs.name(name)),
    include_directories: [private_headers, include_directories('.')],
    link_with: test_support,
    dependencies: [cli_dep, cmocka, test_dependencies.get(name, [])],
  )
  test(name, program, env: test_environment, depends: gpurun, timeout: 900)
endforeach

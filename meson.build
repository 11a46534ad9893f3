project(
  'gpurun',
  'c',
  version: '0.2.0',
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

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
png = dependency('libpng', required: get_option('png'))
jpeg = dependency('libjpeg', required: get_option('jpeg'))
assimp = dependency('assimp', required: get_option('assimp'))

subdir('cl')
subdir('src')
subdir('tools/gpurun')
subdir('examples')
subdir('tests')
if get_option('peers')
  subdir('tools/peers')
endif

add_languages('cpp', native: false)
cpp = meson.get_compiler('cpp')

peer_sources = files('main.c', 'memory.c', 'race.c')
peer_defines = []
peer_dependencies = [cli_dep]

if cpp.has_header('boost/compute/core.hpp')
  peer_sources += files('boost_compute.cpp')
  peer_defines += '-DHAVE_BOOST_COMPUTE'
endif

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: false)
if nvcc.found()
  cuda_root = import('fs').parent(import('fs').parent(nvcc.full_path()))
  peer_sources += custom_target(
    input: 'cub.cu',
    output: 'cub.o',
    depend_files: 'peer.h',
    command: [
      nvcc, '-O3', '-std=c++17', '-arch=' + get_option('cub_target'), '-Xcompiler', '-fPIC',
      '-I', meson.project_source_root() / 'include', '-c', '@INPUT@', '-o', '@OUTPUT@',
    ],
  )
  peer_dependencies += [
    cpp.find_library('cudart_static', dirs: cuda_root / 'lib64'),
    cpp.find_library('rt'),
  ]
  peer_defines += '-DHAVE_CUB'
endif

executable(
  'peers',
  peer_sources,
  c_args: peer_defines,
  cpp_args: ['-Wno-deprecated-declarations', '-Wno-ignored-attributes'],
  dependencies: peer_dependencies,
  link_language: 'cpp',
)

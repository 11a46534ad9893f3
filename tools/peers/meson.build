add_languages('cpp', native: false)
cpp = meson.get_compiler('cpp')

peer_sources = files('main.c', 'memory.c', 'race.c')
peer_defines = []
peer_dependencies = [cli_dep]

if cpp.has_header('boost/compute/core.hpp')
  peer_sources += files('boost_compute.cpp')
  peer_defines += '-DHAVE_BOOST_COMPUTE'
endif

foreach name : ['clblast', 'openblas']
  library = dependency(name, required: false, include_type: 'system')
  if library.found()
    peer_sources += files(name + '.cpp')
    peer_defines += '-DHAVE_' + name.to_upper()
    peer_dependencies += library
  endif
endforeach

embree = cc.find_library('embree3', has_headers: 'embree3/rtcore.h', required: false)
if embree.found()
  peer_sources += files('embree.c')
  peer_defines += '-DHAVE_EMBREE'
  peer_dependencies += embree
endif

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: false)
if nvcc.found()
  cuda_root = import('fs').parent(import('fs').parent(nvcc.full_path()))
  peer_sources += custom_target(
    input: 'cub.cu',
    output: 'cub.o',
    depend_files: ['cuda_run.hpp', 'peer.h'],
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

  cublas = cpp.find_library('cublasLt', dirs: cuda_root / 'lib64', required: false)
  if cublas.found()
    peer_sources += files('cublas.cpp')
    peer_defines += '-DHAVE_CUBLAS'
    cuda_headers = declare_dependency(compile_args: ['-isystem', cuda_root / 'include'])
    peer_dependencies += [cublas, cuda_headers]
  endif
endif

executable(
  'peers',
  peer_sources,
  c_args: peer_defines,
  cpp_args: ['-Wno-deprecated-declarations', '-Wno-ignored-attributes'],
  dependencies: peer_dependencies,
  link_language: 'cpp',
)

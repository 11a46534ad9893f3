# tools/check-fuzz builds this, with the flags that instrument the rest.
executable(
  'fuzz',
  'arrays.c',
  'cameras.c',
  'documents.c',
  'heap_spool.c',
  'main.c',
  'mutate_json.c',
  'runtime.c',
  include_directories: private_headers,
  dependencies: cli_dep,
  link_args: ['-fsanitize=fuzzer', '-Wl,--wrap=calloc,--wrap=munmap,--wrap=gpurun_file_read'],
  build_by_default: false,
)

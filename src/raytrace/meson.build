library_sources += files(
  'build.c',
  'layout.c',
  'trace.c',
)

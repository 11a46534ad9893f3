cli_sources += files(
  'host_load.c',
  'report.c',
  'stored.c',
  'subject.c',
  'table.c',
)
subdir('page')

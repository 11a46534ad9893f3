cli_sources += files(
  'compare.c',
  'host_load.c',
  'json.c',
  'report.c',
  'stored.c',
  'subject.c',
  'table.c',
  'verdict.c',
)
subdir('page')

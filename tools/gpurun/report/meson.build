cli_sources += files(
  'report.c',
  'table.c',
)

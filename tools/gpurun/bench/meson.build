cli_sources += files(
  'bench.c',
  'cases.c',
  'conclusions.c',
  'rounds.c',
  'worker.c',
)

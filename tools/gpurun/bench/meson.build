cli_sources += files(
  'bench.c',
  'cases.c',
  'conclusions.c',
  'presence.c',
  'rounds.c',
  'worker.c',
)

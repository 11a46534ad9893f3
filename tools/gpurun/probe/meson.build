cli_sources += files(
  'arithmetic.c',
  'command.c',
  'curve.c',
  'lab.c',
  'probe.c',
  'stream.c',
  'trial.c',
)
more_commands += ['probe']

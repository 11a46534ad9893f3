cli_sources += files(
  'arithmetic.c',
  'chase.c',
  'command.c',
  'commands.c',
  'curve.c',
  'lab.c',
  'matrix.c',
  'probe.c',
  'spaces.c',
  'stream.c',
  'synchronize.c',
  'transfers.c',
  'trial.c',
  'warps.c',
)
more_commands += ['probe']

kernel_names += [
  'probe/arithmetic.cl',
  'probe/branches.cl',
  'probe/chase.cl',
  'probe/commands.cl',
  'probe/common.cl',
  'probe/matrix.cl',
  'probe/shuffle.cl',
  'probe/spaces.cl',
  'probe/stream.cl',
  'probe/synchronize.cl',
]

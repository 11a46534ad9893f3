kernel_names += [
  'probe/arithmetic.cl',
  'probe/common.cl',
  'probe/matrix.cl',
  'probe/stream.cl',
]

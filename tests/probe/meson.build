test_names += [
  'probe/probes',
  'probe/findings',
]

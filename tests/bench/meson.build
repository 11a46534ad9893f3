test_names += [
  'bench/bench',
  'bench/compare',
  'bench/page',
  'bench/schema',
]
support_sources += files('reports.c')

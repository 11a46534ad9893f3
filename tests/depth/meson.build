test_names += [
  'depth/cli_pair',
  'depth/cli_views',
  'depth/disparity',
  'depth/exposure',
  'depth/images',
  'depth/views',
]
support_sources += files('scenes.c')

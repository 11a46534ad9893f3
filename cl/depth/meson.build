kernel_names += [
  'depth/cost.cl',
  'depth/features.cl',
  'depth/fuse.cl',
  'depth/holes.cl',
  'depth/level.cl',
  'depth/pyramid.cl',
  'depth/search.cl',
  'depth/settings.cl',
]

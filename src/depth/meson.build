library_sources += files(
  'camera.c',
  'depth_map.c',
  'disparity.c',
  'fusion.c',
  'matcher.c',
  'operands.c',
  'view_plan.c',
)

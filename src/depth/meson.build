library_sources += files(
  'camera.c',
  'depth_map.c',
  'disparity.c',
  'fusion.c',
  'operands.c',
  'view_plan.c',
)

cli_sources += files(
  'cloud.c',
  'colmap.c',
  'command.c',
  'cost_check.c',
  'dataset.c',
  'fusion.c',
  'map_store.c',
  'middlebury.c',
  'pair.c',
  'picture.c',
  'records.c',
  'scene.c',
  'truth.c',
  'view_cache.c',
  'views.c',
  'views_plan.c',
)
more_commands += ['depth']

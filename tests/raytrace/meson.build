test_names += [
  'raytrace/trace',
  'raytrace/cli',
  'raytrace/api',
  'raytrace/meshes',
]
support_sources += files('rays.c')

embree = cc.find_library('embree3', has_headers: 'embree3/rtcore.h', required: false)
if embree.found()
  test_names += 'raytrace/embree'
  test_dependencies += {'raytrace/embree': embree}
endif

kernel_names += [
  'raytrace/bounds.cl',
  'raytrace/build.cl',
  'raytrace/cluster.cl',
  'raytrace/fit.cl',
  'raytrace/halves.cl',
  'raytrace/leaves.cl',
  'raytrace/morton.cl',
  'raytrace/picture.cl',
  'raytrace/ray.cl',
  'raytrace/trace.cl',
  'raytrace/tree.cl',
]

support_sources += files('trials.c')
test_names += 'faults/threads'

# Only these programs get the layer, whose functions take the place of the loader's.
layer = declare_dependency(
  link_whole: static_library(
    'layer',
    files('layer.c', 'layer_calls.c', 'layer_devices.c'),
    include_directories: [private_headers, include_directories('..')],
    dependencies: [cli_dep, cmocka],
  ),
  dependencies: dependency('dl'),
)
foreach name : ['faults/calls', 'faults/limits', 'faults/endurance', 'faults/drivers']
  test_names += name
  test_dependencies += {name: layer}
endforeach

# For tools/check-sanitizers.
executable('planted', 'planted.c', dependencies: gpurun_static_dep, build_by_default: false)

kernel_names = [
  'arch/amd/lanes.cl',
  'arch/amd/memory.cl',
  'arch/memory.cl',
  'arch/native.cl',
  'arch/nvidia/lanes.cl',
  'arch/nvidia/memory.cl',
  'arch/portable/lanes.cl',
  'arch/portable/memory.cl',
  'arch/subgroups/lanes.cl',
  'arch/verify.cl',
  'array/add.cl',
  'array/operation.cl',
  'array/reduce.cl',
  'lib/base.cl',
  'lib/collectives.cl',
  'lib/lanes.cl',
  'lib/packs.cl',
  'lib/types.cl',
]
kernel_dir = meson.current_source_dir()

embed = executable('embed', '../tools/embed.c', native: true)
embedded_kernels = custom_target(
  output: 'embedded.c',
  command: [embed, '@OUTPUT@', kernel_dir, kernel_names],
  depend_files: kernel_names,
)

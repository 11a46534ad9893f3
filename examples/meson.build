# Each lesson is a test. They share the other tests' cache of compiled kernels.
example_environment = {
  'GPURUN': gpurun.full_path(),
  'XDG_CACHE_HOME': meson.project_build_root() / 'tests' / 'cache',
}

examples = {}
foreach name : ['peak', '6_two_queues', '7_shared_memory', '8_own_queue']
  examples += {name: executable(name, name + '.c', dependencies: gpurun_dep)}
  test(name, examples[name], suite: 'examples', env: example_environment, timeout: 300)
endforeach

foreach name : ['1_add', '2_reduce_local', '3_reduce_shuffle', '4_derivatives', '5_filter']
  test(
    name,
    gpurun,
    args: ['run', files(name + '.json'), '--lanes=32'],
    suite: 'examples',
    env: example_environment,
    timeout: 300,
  )
endforeach

test(
  '9_ci',
  find_program('9_ci.sh'),
  args: [meson.current_source_dir(), meson.current_build_dir() / 'reports'],
  depends: gpurun,
  suite: 'examples',
  env: example_environment + {'OCL_ICD_VENDORS': '/etc/OpenCL/vendors'}, # it asks for PoCL
  timeout: 600,
)

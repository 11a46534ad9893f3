# The generator links the command tables, so it is built for the same machine as the CLI.
if not meson.can_run_host_binaries()
  warning('No man page or completions: this cross build has no exe_wrapper')
  subdir_done()
endif

manual = executable('manual', 'completion.c', 'main.c', 'man.c', dependencies: cli_dep)

datadir = get_option('datadir')
foreach format, page : {
  'man': ['tail.man', 'gpurun.1', get_option('mandir') / 'man1', 'man'],
  'bash': ['completion.bash', 'gpurun', datadir / 'bash-completion/completions', 'runtime'],
  'zsh': ['completion.zsh', '_gpurun', datadir / 'zsh/site-functions', 'runtime'],
}
  custom_target(
    format,
    input: page[0],
    output: page[1],
    command: [manual, format, '@INPUT@'],
    capture: true,
    install: true,
    install_dir: page[2],
    install_tag: page[3],
  )
endforeach

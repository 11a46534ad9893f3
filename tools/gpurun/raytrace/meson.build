cli_sources += files(
)
more_commands += []

cli_sources += files(
  'axis.c',
  'chart.c',
  'command.c',
  'curves.c',
  'details.c',
  'html.c',
  'page.c',
  'ranking.c',
)

# The style sheet becomes C strings, so it may hold no double quote or backslash.
style_lines = import('fs').read('page.css').strip().split('\n')
cli_sources += configure_file(
  input: 'style.c.in',
  output: 'style.c',
  configuration: {'LINES': '",\n"'.join(style_lines)},
)

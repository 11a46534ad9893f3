test_names += ['run/arguments', 'run/checks', 'run/jobs', 'run/observation', 'run/tuning']

test_names += [
]

kernel_names += [
]

# A user's project, for tools/check-install, which adds peak.c and subprojects/gpurun.
project('consumer', 'c', 'cpp', default_options: ['cpp_std=c++11', 'werror=true'])

gpurun = dependency('gpurun')
executable('from_c', 'peak.c', dependencies: gpurun)
executable('from_cpp', 'round_trip.cpp', dependencies: gpurun)

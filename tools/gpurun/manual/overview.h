// What `gpurun --help` and the man page both say of the whole program.
#ifndef CLI_MANUAL_OVERVIEW_H
#define CLI_MANUAL_OVERVIEW_H

#define OVERVIEW_USAGE "gpurun COMMAND [FILE..] [OPTION..]"
#define OVERVIEW_PURPOSE                                                                           \
    "Runs GPU algorithms on any OpenCL device, checks each result and reports JSON."
#define OVERVIEW_STATUSES                                                                          \
    "0 done, 1 a check failed, 2 wrong usage or input, 3 no such device,\n"                        \
    "4 a build or device failure"

#endif

examples = {'peak': executable('peak', 'peak.c', dependencies: gpurun_dep)}

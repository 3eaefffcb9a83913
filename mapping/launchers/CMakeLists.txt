add_library(foamscope_launchers STATIC
    cray.cpp hydra.cpp job.cpp launchers.cpp open_mpi.cpp shell.cpp slurm.cpp)
target_link_libraries(foamscope_launchers PUBLIC foamscope_machine PRIVATE fmt::fmt)

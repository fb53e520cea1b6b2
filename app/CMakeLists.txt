warplens_layer(core fmt::fmt TBB::tbb Threads::Threads PkgConfig::stb ${CSV_LIBRARY})
warplens_layer(ptx warplens_core)
warplens_layer(emulator warplens_ptx)
target_compile_options(warplens_emulator PRIVATE -O3 -fno-strict-aliasing -fno-trapping-math)

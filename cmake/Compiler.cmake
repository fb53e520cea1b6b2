if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/warplens")

if(WIN32)
  enable_language(C RC)
  set(other_system linux)
  set(CMAKE_C_FLAGS_RELEASE "-O2")
  add_compile_definitions(NOMINMAX _WIN32_WINNT=0x0A00)
  # Otherwise a semaphore of GCC 12 can miss its release, and a thread that is told to stop waits for ever.
  add_compile_definitions(_GLIBCXX_USE_POSIX_SEMAPHORE)
  # On Windows, GCC does not align the stack for AVX, and yet spills with instructions that need it to be.
  add_compile_options(-Wa,-muse-unaligned-vector-move -Wa,-mbig-obj)
  # It also trusts a call to an inline function to spare the registers that this object's copy spares, though the
  # linker may keep another object's copy.
  add_compile_options(-fno-ipa-ra)
  # GNU's archiver and linker take minutes over an object with a section for each inline function.
  set(CMAKE_AR llvm-ar)
  set(CMAKE_RANLIB llvm-ranlib)
  add_link_options(-fno-use-linker-plugin "-B${PROJECT_SOURCE_DIR}/cross/windows/linker/")
  # Every thread gets as much stack as on Linux.
  add_link_options(-Wl,--stack,0x800000)
else()
  set(other_system windows)
  # The portable archive's libraries. An old-style RPATH also serves the libraries that those need.
  set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
  set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib/warplens/bundled;$ORIGIN/bundled")
  add_link_options(-Wl,--disable-new-dtags -Wl,--as-needed)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  # A char is signed, as on x86.
  add_compile_options(-fsigned-char -Wno-psabi)
endif()

# Most of the time of a build or a lint goes into Qt's and the standard library's headers, so sources share them.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 8)

# GCC 12 raises false alarms inside std::string, std::optional and fmt. Contraction would change the emulator's roundings.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno
                    "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict;-Wno-stringop-overflow;-Wno-subobject-linkage;-Wno-maybe-uninitialized>")
if(WARPLENS_SANITIZE)
  add_compile_options(-g1 -O1 -fsanitize=${WARPLENS_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${WARPLENS_SANITIZE})
endif()

# On Windows a program gets its icon, and the manifest that makes its text UTF-8.
function(warplens_program name)
  add_executable(${name} ${ARGN})
  if(WIN32)
    configure_file("${PROJECT_SOURCE_DIR}/packaging/windows/warplens.rc.in" "${PROJECT_BINARY_DIR}/warplens.rc" @ONLY)
    target_sources(${name} PRIVATE "${PROJECT_BINARY_DIR}/warplens.rc")
  endif()
endfunction()

# A library of all the sources in a folder of app/, linked to what follows its name.
function(warplens_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp" "${name}/*.h")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$|/platform/${other_system}/")
  add_library(warplens_${name} STATIC ${sources})
  target_include_directories(warplens_${name} PUBLIC "${PROJECT_SOURCE_DIR}/app")
  target_link_libraries(warplens_${name} PUBLIC ${ARGN})
endfunction()

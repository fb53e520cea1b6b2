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

# The portable archive's libraries. An old-style RPATH also serves the libraries that those need.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib/warplens/bundled;$ORIGIN/bundled")
add_link_options(-Wl,--disable-new-dtags -Wl,--as-needed)

# Most of the time of a build or a lint goes into Qt's and the standard library's headers, so sources share them.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 8)

# GCC 12 raises false alarms inside std::string, std::optional and fmt. Contraction would change the emulator's roundings.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno
                    "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-stringop-overflow;-Wno-subobject-linkage;-Wno-maybe-uninitialized>")
if(WARPLENS_SANITIZE)
  add_compile_options(-g1 -O1 -fsanitize=${WARPLENS_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${WARPLENS_SANITIZE})
endif()

# A library of all the sources in a folder of app/, linked to what follows its name.
function(warplens_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${name}/*.cpp" "${name}/*.h")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(warplens_${name} STATIC ${sources})
  target_include_directories(warplens_${name} PUBLIC "${PROJECT_SOURCE_DIR}/app")
  target_link_libraries(warplens_${name} PUBLIC ${ARGN})
endfunction()

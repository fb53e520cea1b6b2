# Every folder here is a family: its .cu files, and a family.cpp that defines <folder>_family().
file(GLOB descriptions CONFIGURE_DEPENDS "*/family.cpp")
file(GLOB kernels CONFIGURE_DEPENDS "*/*.cu")

foreach(description IN LISTS descriptions)
  cmake_path(GET description PARENT_PATH folder)
  cmake_path(GET folder FILENAME family)
  string(APPEND declarations "Family ${family}_family();\n")
  string(APPEND families "${family}_family(), ")
endforeach()

add_library(warplens_catalog STATIC "${PROJECT_SOURCE_DIR}/app/catalog/catalog.cpp" ${descriptions}
                                    "${CMAKE_CURRENT_BINARY_DIR}/registry.cpp")
target_link_libraries(warplens_catalog PUBLIC warplens_ptx)
set_target_properties(warplens_catalog PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

foreach(kernel IN LISTS kernels)
  cmake_path(GET kernel STEM name)
  warplens_embed_cuda(warplens_catalog "${kernel}")
  string(APPEND declarations "extern const CompiledFile ${name}_cu;\n")
  string(APPEND files "&${name}_cu, ")
endforeach()

file(CONFIGURE OUTPUT registry.cpp CONTENT "#include \"catalog/catalog.h\"
namespace warplens {
${declarations}
std::vector<Family> described_families() { return {${families}}; }
std::vector<const CompiledFile*> compiled_kernels() { return {${files}}; }
}
")

# Turns SOURCE into OUTPUT, a C++ file that holds its text, its PTX, its -G PTX and what ptxas reports.
cmake_path(GET SOURCE STEM name)
cmake_path(GET SOURCE PARENT_PATH folder)
cmake_path(GET OUTPUT PARENT_PATH output_folder)
file(MAKE_DIRECTORY "${output_folder}")

function(compile variable flag)
  execute_process(COMMAND "${NVCC}" -ptx -arch=compute_75 ${flag} -Werror all-warnings "${name}.cu" -o "${OUTPUT}.ptx"
                  WORKING_DIRECTORY "${folder}" COMMAND_ERROR_IS_FATAL ANY)
  file(READ "${OUTPUT}.ptx" text)
  string(REPLACE "\"${folder}/" "\"" text "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()
compile(debug_ptx -G)
compile(ptx -lineinfo)

set(report "")
foreach(architecture 75 80 86 89 90)
  execute_process(COMMAND "${PTXAS}" -v -arch=sm_${architecture} "${OUTPUT}.ptx" -o "${OUTPUT}.cubin"
                  ERROR_VARIABLE lines COMMAND_ERROR_IS_FATAL ANY)
  string(APPEND report "${lines}")
endforeach()
file(REMOVE "${OUTPUT}.ptx" "${OUTPUT}.cubin")

file(READ "${SOURCE}" source)
file(WRITE "${OUTPUT}" "#include \"core/compiled_file.h\"
namespace warplens {
extern const CompiledFile ${name}_cu{\"${name}.cu\", R\"embed(${source})embed\", R\"embed(${ptx})embed\",
  R\"embed(${debug_ptx})embed\", R\"embed(${report})embed\"};
}
")

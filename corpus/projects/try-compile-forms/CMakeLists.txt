# Every signature of try_compile() and try_run(), and what reaches the probe from its caller.
cmake_minimum_required(VERSION 3.25)
project(try_compile_forms C CXX)
set(here "${PROJECT_BINARY_DIR}")
file(WRITE "${here}/include/answer.h" "int answer(void);\n")
file(WRITE "${here}/answer.c" "int answer(void) { return ANSWER; }\n")
set(main "#include <answer.h>\nint main(int n, char **words) { return answer() + n; }\n")

# A library that appears between two probes with the same object changes the verdict, and so does its removal.
add_library(answer STATIC IMPORTED)
set_target_properties(answer PROPERTIES IMPORTED_LOCATION "${here}/libanswer.a" INTERFACE_INCLUDE_DIRECTORIES "${here}/include")
try_compile(HAVE_BEFORE SOURCE_FROM_VAR main.c main LINK_LIBRARIES answer)
block()
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(HAVE_ARCHIVE "${here}" "${here}/answer.c" COMPILE_DEFINITIONS -DANSWER=40 COPY_FILE "${here}/libanswer.a")
endblock()
try_compile(HAVE_AFTER SOURCE_FROM_VAR main.c main LINK_LIBRARIES answer)
try_run(status HAVE_RUN SOURCE_FROM_VAR main.c main LINK_LIBRARIES answer ARGS one "two three")
file(REMOVE "${here}/libanswer.a")
try_compile(HAVE_REMOVED SOURCE_FROM_VAR main.c main LINK_LIBRARIES answer)

try_run(crash HAVE_CRASH SOURCE_FROM_CONTENT crash.c "#include <stdlib.h>\nint main(void) { abort(); }"
  RUN_OUTPUT_VARIABLE cause)
block(PROPAGATE emulated)
  set(CMAKE_CROSSCOMPILING_EMULATOR true)
  try_run(emulated HAVE_EMULATED SOURCE_FROM_CONTENT one.c "int main(void) { return 1; }")
endblock()
try_compile(HAVE_UNQUOTED SOURCE_FROM_CONTENT a.c "int main(void) { return A + B; }" CMAKE_FLAGS "-DCOMPILE_DEFINITIONS='-DA -DB'")

# A program runs where execute_process() would run it, whichever directory asks.
try_run(found HAVE_WHERE SOURCE_FROM_CONTENT where.c "#include <stdlib.h>\nint main(void) { return system(\"pwd\"); }"
  RUN_OUTPUT_VARIABLE where)
execute_process(COMMAND sh -c pwd OUTPUT_VARIABLE usual)
string(COMPARE EQUAL "${where}" "${usual}" is_usual)

try_run(printed HAVE_PRINT
  SOURCE_FROM_CONTENT print.cpp "#include <cstdio>\nint main() { std::printf(\"%ld\", __cplusplus); std::fputs(\"aside\", stderr); }"
  CXX_STANDARD 11 RUN_OUTPUT_STDOUT_VARIABLE output RUN_OUTPUT_STDERR_VARIABLE error)

# The flag variables reach a probe. The directory's options and overridden rules do not.
add_compile_definitions(LEAKED)
set(CMAKE_C_FLAGS -DPASSED)
set(CMAKE_C_COMPILE_OBJECT false)
try_compile(HAVE_ISOLATION SOURCE_FROM_CONTENT a.c "#if defined LEAKED || !defined PASSED\n#error\n#endif\nint main(void) { return 0; }")

try_compile(HAVE_PROJECT PROJECT nested SOURCE_DIR "${PROJECT_SOURCE_DIR}/nested" TARGET good
  CMAKE_FLAGS -D WANTED=yes "${here}/include")
try_compile(HAVE_WHOLE_PROJECT PROJECT nested SOURCE_DIR "${PROJECT_SOURCE_DIR}/nested" CMAKE_FLAGS -DWANTED=yes)
file(WRITE "${here}/results.txt" "${status} ${crash} ${cause} ${emulated} ${is_usual} ${output} ${error}\n")

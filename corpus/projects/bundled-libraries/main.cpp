#include "features_of_compiler.h"

extern "C" int answer(const int *half);

struct Last Own_FINAL {};
Own_STATIC_ASSERT(Own_COMPILER_CXX_FINAL && !Own_COMPILER_CXX_GENERIC_LAMBDAS && Own_COMPILER_VERSION_MAJOR > 3);

int main() {
  const int half = 21;
  return answer(&half) == 42 && Own_COMPILER_IS_GNU != Own_COMPILER_IS_Clang ? 0 : 1;
}

#include <cxxtest/TestSuite.h>

class Sums : public CxxTest::TestSuite {
public:
  void testAdding() { TS_ASSERT_EQUALS(1 + 1, 2); }
};

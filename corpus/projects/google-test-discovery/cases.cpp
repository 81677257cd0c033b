#include <gtest/gtest.h>

TEST(Plain, passes) {}
TEST(Plain, DISABLED_rests) {}
TEST(DISABLED_Idle, rests) {}

struct EachValue : testing::TestWithParam<std::string> {};
TEST_P(EachValue, passes) {}
INSTANTIATE_TEST_SUITE_P(Texts, EachValue, testing::Values("a;b", "[c"));

template <class> struct EachType : testing::Test {};
using Types = testing::Types<int, char*>;
TYPED_TEST_SUITE(EachType, Types);
TYPED_TEST(EachType, passes) {}

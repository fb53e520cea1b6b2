// A printf whose format asks for more than the call passes.
#include "emulator/kernel_cases.h"

namespace warplens::test {
namespace {

TEST(PrintfArguments, ThatAreMissingAreFound) {
  const ResultPtr result = run_case({.body = R"(printf("%d of %5d\n", t);)", .threads = 1});
  const Finding& finding = finding_of(*result, FindingKind::BadFormat);
  EXPECT_EQ(finding.where.line, 3);
  EXPECT_THAT(finding.message, testing::HasSubstr("`%5d`, which is value 2"));

  const std::vector<std::string> missing{"bad-format"};
  expect_cases({
      {.body = R"(printf("block %d\n");)", .faults = missing},
      {.body = R"(printf("%d %d %d\n", t, a[t], b[t]); printf("%d %d\n", t);)", .faults = missing},
      {.body = R"(printf("%f\n", t);)", .faults = missing},
      {.body = R"(printf("%*d\n", t);)", .faults = missing},
  });
}

TEST(PrintfArguments, AreAsWideAsTheirTypesOnThisSystem) {
  const ResultPtr result = run_case(
      {.body = R"(printf("%ld %lu %lld %zu %d", -5l, 6ul, -1ll << 40, sizeof(int), 7);)", .threads = 1});
  EXPECT_EQ(result->observations->printed, "-5 6 -1099511627776 4 7");
}

TEST(PrintfArguments, ThatFitRaiseNoAlarm) {
  expect_cases({
      {.body = R"(printf("100%%\n"); printf("%d\n", t, t);)"},
      {.body = R"(printf("%c %hd %f %s %lld %p %*d\n", 'x', (short)t, 1.0f * t, "s", 1ll * t, a, 3, t);)"},
      {.body =
           R"(for (int i = 0; i < a[3]; ++i) { if (t % 2) printf("%d %d\n", 1, i); else printf("%d %f\n", 1, 2.0); })"},
      {.body = R"(printf("%d %d %d\n", t, t > 3 ? a[t] : b[t], printf("%d\n", t));)"},
  });
}

}  // namespace
}  // namespace warplens::test

#include <gtest/gtest.h>

#include "gui/application.h"
#include "support.h"

namespace {

// The brief report names only failures, and a skipped test must not pass unseen.
class SkipReporter : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& test) override {
    if (test.result()->Skipped())
      std::printf("[  SKIPPED ] %s.%s: %s\n", test.test_suite_name(), test.name(),
                  test.result()->GetTestPartResult(0).message());
  }
};

}  // namespace

int main(int argc, char** argv) {
  // Nothing that the tests do may touch the person's own settings, drafts or cache.
  const warplens::test::Folder home;
  for (const char* const name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"})
    setenv(name, (home / name).c_str(), 1);
  setenv("RC_PARAMS", "seed=1 max_success=200 verbose_progress=0", 0);
  testing::InitGoogleTest(&argc, argv);
  testing::UnitTest::GetInstance()->listeners().Append(new SkipReporter);
  const auto application = warplens::gui::start_offscreen();
  return RUN_ALL_TESTS();
}

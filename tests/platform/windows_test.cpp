// What Windows does in its own way: processes, memory that is committed as it is touched, and files.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <io.h>
#include <share.h>

#include <condition_variable>
#include <future>
#include <thread>

#include "platform/files.h"
#include "platform/pages.h"
#include "platform/system.h"
#include "support.h"

namespace warplens::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Windows, EveryWordReachesAChildAsItWas) {
  for (const std::string word :
       {"two words", R"(say "hi")", R"(a\"b)", R"(folder with\)", R"(a\\b)", "ядро 核"})
    EXPECT_THAT(cli({"lecture", word}).errors, HasSubstr('"' + word + '"'));
}

TEST(Windows, AWildcardThatIsTypedNamesEachFile) {
  const Folder folder;
  folder.write("first.cu", "");
  folder.write("второй.cu", "");
  const std::string program = (executable_folder() / "warplens.exe").string();
  const Path script = folder.write(
      "mark.bat", fmt::format("@cd /d \"%~dp0\"\r\n@\"{}\" mark double_values *.cu\r\n", program));
  EXPECT_THAT(run_command({"cmd", "/c", script}).output,
              testing::AllOf(HasSubstr("first.cu"), HasSubstr("второй.cu")));
}

TEST(Windows, AChildGetsAReplacedVariableAndGivesItsStatus) {
  const Outcome outcome = run_command({"cmd", "/c", "echo %TEMP%& exit 7"}, "", {"temp=other"});
  EXPECT_EQ(outcome.output, "other\r\n");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_THAT([] { run_to_end({"no-such-program"}); },
              ThrowsMessage<DeviceError>(HasSubstr("no-such-program cannot be started")));
}

TEST(Windows, AChildTakesItsDescendantsWithIt) {
  const Folder folder;
  // Nobody can have the file to themselves while the grandchild has it open.
  const Path held = folder / "held.txt";
  const std::string program = (executable_folder() / "warplens.exe").string();
  const Path script = folder.write(
      "start.bat", fmt::format("\"{}\" sweep matmul_naive -n 256:2048:8 --device emulator > \"{}\"\r\n",
                               program, held.string()));
  std::optional<Process> process(std::in_place, std::vector<std::string>{"cmd", "/c", script});
  const auto happens_soon = [](const std::function<bool()>& condition) {
    for (const Stopwatch waited; waited.microseconds() < 20e6;) {
      if (condition()) return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
  };
  ASSERT_TRUE(happens_soon([&] { return exists(held); }));
  ASSERT_FALSE(process->wait_for(1000));
  const auto is_free = [&] {
    const int file = _wsopen(held.c_str(), _O_WRONLY, _SH_DENYRW);
    return file >= 0 && _close(file) == 0;
  };
  ASSERT_FALSE(is_free());
  process.reset();
  EXPECT_TRUE(happens_soon(is_free));
}

TEST(Windows, AWaitingThreadThatIsToldToStopAlwaysEnds) {
  std::packaged_task<void()> start_and_stop([] {
    for (int round = 0; round < 1000; ++round) {
      std::atomic<bool> waits = false;
      const std::jthread waiter([&](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait(lock, stop, [&] {
          waits = true;
          return false;
        });
      });
      while (!waits) std::this_thread::yield();
    }
  });
  const std::future<void> ended = start_and_stop.get_future();
  std::thread(std::move(start_and_stop)).detach();
  EXPECT_EQ(ended.wait_for(std::chrono::minutes(1)), std::future_status::ready);
}

TEST(Windows, SparsePagesMayBeFarMoreThanTheMachineHas) {
  const Pages pages(size_t{256} << 30, Pages::Use::Sparse);
  std::thread([&] { pages.bytes().back() = std::byte{7}; }).join();
  EXPECT_EQ(pages.bytes().back(), std::byte{7});
  EXPECT_EQ(pages.bytes()[pages.size() / 2], std::byte{0});
  pages.clear();
  EXPECT_EQ(pages.bytes().back(), std::byte{0});
}

TEST(Windows, AFileKeepsItsBytesAndItsOtherNamesAndLeavesNoDraft) {
  const Folder folder;
  const Path path = folder.write("мой файл 文.txt", "old");
  write_file(path, "a\r\nb\n\x1a");
  EXPECT_EQ(read_file(path, 99), "a\r\nb\n\x1a");
  create_hard_link(path, folder / "hard");
  write_file(path, "third");
  EXPECT_EQ(read_file(folder / "hard", 99), "third");
  EXPECT_THROW(write_file(path, [](std::ostream& stream) { stream.setstate(std::ios::badbit); }), InputError);
  EXPECT_EQ(read_file(path, 99), "third");
  EXPECT_EQ(std::distance(fs::directory_iterator(path.parent_path()), {}), 2);
}

TEST(Windows, TheCheckNamesWhatIsWrongWithAnOutput) {
  const Folder folder;
  const fs::path input = folder.write("data.csv", "1");
  folder.write("other.CUH", "");
  permissions(folder.write("handout.txt", ""), fs::perms(0444));
  const std::vector<std::pair<std::vector<fs::path>, const char*>> refused{
      {{folder / "DATA.csv"}, "the input"},
      {{folder / "other.cuh"}, "a source file"},
      {{folder / "new.csv", folder / ".\\NEW.csv"}, "another output"},
      {{folder / "missing/new.csv"}, "Cannot write"},
      {{folder / "data.csv:stream"}, "cannot hold"},
      {{folder / "handout.txt"}, "read-only"},
      {{folder / "."}, "a folder"},
      {{""}, "empty"}};
  for (const auto& each : refused)
    EXPECT_THAT([&] { check_outputs(each.first, {input}); },
                ThrowsMessage<InputError>(HasSubstr(each.second)));
  EXPECT_NO_THROW(check_outputs({folder / "new.csv", folder.write("old.csv", ""), "NUL", "NUL"}, {input}));
  EXPECT_NO_THROW(write_file("NUL", "text"));
}

TEST(Windows, AKernelWithCrlfAndAHeaderRunsFromAFolderInAnotherScript) {
  const Folder folder;
  create_directory(folder / "мои ядра 核");
  folder.write("мои ядра 核/twice.cuh", "#define TWICE(x) \\\r\n  (2 * (x))\r\n");
  const Path source = folder.write("мои ядра 核/ядро.cu",
                                   "#include \"twice.cuh\"\r\n__global__ void k(int* out, int n) {\r\n"
                                   "  out[threadIdx.x] = TWICE(threadIdx.x);\r\n}\r\n");
  const Path saved = folder / "мои ядра 核/итог.csv";
  const Outcome outcome = cli({"run", source, "-n", "4", "--block", "5", "--grid", "1", "--arg",
                               "out=zeros:4", "--device", "emulator", "--save", "out=" + saved.string()});
  EXPECT_THAT(outcome.output, HasSubstr("ядро.cu:3")) << outcome.errors;
  EXPECT_EQ(read_file(saved, 99), "0\n2\n4\n6\n");
}

TEST(Windows, WholeProgramsPointToWsl) {
  const Folder folder;
  EXPECT_THAT(cli({"exec", folder.write("main.cu", "int main() {}")}).errors, HasSubstr("wsl --install"));
  EXPECT_THAT(cli({"shell", "--", "make"}).errors, HasSubstr("wsl --install"));
}

}  // namespace
}  // namespace warplens::test

// The warplens program, run as a script would run it.
#include <gmock/gmock.h>

#include <QImage>
#include <QImageReader>
#include <QSvgRenderer>

#include "platform/files.h"
#include "support.h"

namespace warplens::test {
namespace {

using testing::HasSubstr;

TEST(CommandLine, RunPrintsTheDocumentedJson) {
  const Outcome outcome = cli({"run", "saxpy", "-n", "3", "--block", "2", "--arg", "a=2.5", "--arg",
                               "x=[3,1,4]", "--arg", "y=ones", "--device", "emulator", "--json"});
  EXPECT_EQ(outcome.status, 0);
  const Json json = outcome.json();
  EXPECT_EQ(json["device"], "emulator");
  EXPECT_EQ(json["launch"], parse_json(R"({"grid":[2,1,1],"block":[2,1,1],"shared_bytes":0})"));
  EXPECT_EQ(json["check"], "match");
  EXPECT_EQ(json["time"]["source"], "emulator");
  EXPECT_EQ(json["arrays"]["y"]["values"], parse_json("[8.5,3.5,11]"));
  EXPECT_EQ(json["counters"]["global_load_requests"], 4);
  EXPECT_EQ(json["findings"][0]["kind"], "idle-lanes");
  EXPECT_EQ(cli({"run", "hello", "--json"}).json()["arrays"]["text"]["text"], "Hello CUDA!");
}

TEST(CommandLine, ExitStatusTellsFaultsFromBadInput) {
  const Folder folder;
  const std::string broken = folder.write("broken.cu", "__global__ void k() { oops; }");
  const std::vector<std::tuple<std::vector<std::string>, int, const char*>> cases{
      {{"run", "square", "--grid", "2"}, 1, "unwritten"},
      {{"run", "square", "--block", "1025"}, 1, "limit of 1024"},
      {{"run", "square_no_guard"}, 1, "out-of-bounds"},
      {{"run", "square", "-n", "ten"}, 2, "ten"},
      {{"run", "square", "-n", "0"}, 2, "at least 1"},
      {{"run", "square", "-n", "1e12"}, 2, "memory"},
      {{"run", "nothing"}, 2, "no kernel"},
      {{"run", broken}, 2, "broken.cu(1): error"},
      {{"run"}, 2, "required"},
      {{"run", "square", "--device", "tpu"}, 2, "no device"},
      {{"render", "square", "-o", "x.bmp"}, 2, ".png, .pdf or .svg"},
      {{"sweep", "saxpy", "--estimate", "z80"}, 2, "h100"},
      {{"--version"}, 0, "Warplens "}};
  for (const auto& [arguments, status, text] : cases) {
    const Outcome outcome = cli(arguments);
    EXPECT_EQ(outcome.status, status) << text;
    EXPECT_THAT(outcome.output + outcome.errors, HasSubstr(text));
  }
}

TEST(CommandLine, WithoutACompilerOnlyOwnKernelsAreRefused) {
  const Folder folder;
  const std::vector<std::string> hidden{"WARPLENS_TOOLKIT=" + (folder / "none").string()};
  EXPECT_THAT(cli({"run", folder.write("k.cu", "__global__ void k() {}")}, "", hidden).errors,
              HasSubstr("warplens compiler --fetch"));
  EXPECT_EQ(cli({"run", "square"}, "", hidden).status, 0);
}

TEST(CommandLine, ListsKernelsAndDevices) {
  const Json kernels = cli({"list", "--json"}).json();
  EXPECT_EQ(std::ranges::count_if(kernels, [](const Json& kernel) { return kernel["faulty"].get<bool>(); }),
            5);
  EXPECT_EQ(cli({"devices", "--json"}).json().back()["id"], "emulator");
}

TEST(CommandLine, SavesArraysSweepsAndFigures) {
  const Folder folder;
  EXPECT_EQ(cli({"run", "square", "-n", "3", "--save", "a=" + (folder / "a.csv").string()}).status, 0);
  EXPECT_EQ(read_file(folder / "a.csv", 100), "0\n1\n4\n");

  const Outcome sweep = cli({"sweep", "saxpy", "-n", "2^24", "--block", "32:1024:32", "--estimate", "h100",
                             "--json", "--csv", folder / "s.csv", "--chart", folder / "s.svg"});
  ASSERT_EQ(sweep.json()["points"].size(), 32);
  EXPECT_EQ(sweep.json()["points"][0]["time"]["source"], "estimated");
  EXPECT_THAT(read_file(folder / "s.csv", 1 << 20), HasSubstr("16777216,524288,32,estimated"));
  EXPECT_THAT(read_file(folder / "s.svg", 1 << 24), HasSubstr("estimated for H100"));

  for (const char* const name : {"v.png", "v.pdf", "v.svg", "v.gif"})
    EXPECT_EQ(cli({"render", "square", "--view", "threads", "--scale", "1", "-o", folder / name}).status, 0);
  EXPECT_EQ(QImage((folder / "v.png").string().c_str()).size(), QSize(960, 540));
  EXPECT_TRUE(read_file(folder / "v.pdf", 1 << 24).starts_with("%PDF"));
  EXPECT_TRUE(QSvgRenderer(QString((folder / "v.svg").string().c_str())).isValid());
  EXPECT_GT(QImageReader((folder / "v.gif").string().c_str()).imageCount(), 9);
}

TEST(CommandLine, SourceTextStaysTextInSvg) {
  const Folder folder;
  const auto source = folder.write(
      "k.cu", "template <int N> __global__ void k(int* a) { a[threadIdx.x] = N; } // </text><script>&\n");
  for (const char* const view : {"source", "threads", "timing"}) {
    std::filesystem::remove(folder / "k.svg");
    const Outcome outcome = cli({"render", source, "--view", view, "-o", folder / "k.svg"});
    ASSERT_EQ(outcome.status, 0) << view << ": " << outcome.errors;
    EXPECT_TRUE(QSvgRenderer(QString((folder / "k.svg").string().c_str())).isValid()) << view;
    EXPECT_THAT(read_file(folder / "k.svg", 1 << 24), testing::Not(HasSubstr("<script>")));
  }
}

}  // namespace
}  // namespace warplens::test

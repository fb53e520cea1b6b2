#include <gmock/gmock.h>

#include "backend/recordings.h"
#include "backend/standard_sweeps.h"
#include "documents/document.h"
#include "formats/sheet_text.h"
#include "platform/files.h"
#include "reports/report.h"
#include "support.h"

namespace warplens::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Documents, TheFirstFormatOpensWhole) {
  const Document document = open_document("tests/data/version1.warplens");
  EXPECT_EQ(document.experiment.kernel->name, "saxpy");
  EXPECT_EQ(document.experiment.setup.block, Dim3{4});
  EXPECT_EQ(document.measurement.value_or(Measurement{}).time.source, TimeSource::Recorded);
  EXPECT_EQ(document.sweeps.at("block-size").points.size(), 16);
  EXPECT_EQ(document.view.at("view"), "threads");
  EXPECT_EQ(run(document.experiment.kernel, document.experiment.setup)->arrays.at("y").head.bits,
            document.measurement.value_or(Measurement{}).arrays.at("y").head.bits);
}

TEST(Documents, OfTheFirstFormatKeepTheDefaultsOfTheirDay) {
  const auto opened = [](const std::string& name) {
    Json saved = parse_json(read_file("tests/data/version1.warplens", 1 << 20));
    saved["kernel"]["name"] = name;
    saved["kernel"]["code"]["source"] = without_sheet(find_built_in(name)->code.source);
    saved["setup"] = {{"arguments", Json::object()}};
    saved.erase("measurement");
    return parse_document(json_text(saved)).experiment;
  };
  const Experiment scan = opened("scan");
  EXPECT_EQ(values_of(*run(scan.kernel, scan.setup), "out").back(), 416);
  EXPECT_EQ(make_plan(opened("add_grid_stride")).launch_code(), "add_grid_stride<<<3, 4>>>(a, b, c, 12);");
}

TEST(Documents, HoldTheirOwnKernelAndDataButNoConnection) {
  const Folder folder;
  const std::string data = "@" + folder.write("a.csv", "1,2\n3,4\n").string();
  save_document(folder / "k.warplens", {{compile("__global__ void k(int* a) { a[threadIdx.x] += 1; }"),
                                         {.block = Dim3{4}, .grid = Dim3{1}, .arguments = {{"a", data}}},
                                         "ssh:lab"}});
  remove(folder / "a.csv");
  const Experiment opened = open_document(folder / "k.warplens").experiment;
  EXPECT_EQ(opened.device, "auto");
  EXPECT_THAT(values_of(*run(opened.kernel, opened.setup), "a"), testing::ElementsAre(2, 3, 4, 5));
}

// Its source has CRLF, a header named with a backslash, and a long of 32 bits.
TEST(Documents, FromWindowsGiveTheSameResultOnEverySystem) {
  const Experiment opened = open_document("tests/data/from_windows.warplens").experiment;
  const ResultPtr result = run(opened.kernel, opened.setup);
  EXPECT_EQ(values_of(*result, "out").at(31), -93);
  EXPECT_EQ(result->observations->printed, "-9 then 7\n");
}

TEST(Documents, HoldDataWhosePathWasPastedWithItsQuotes) {
  const Folder folder;
  const std::string data = fmt::format(R"(@"{}")", folder.write("my data.csv", "1,2\n").string());
  save_document(folder / "k.warplens", {{compile("__global__ void k(int* a) { a[threadIdx.x] += 1; }"),
                                         {.block = Dim3{2}, .grid = Dim3{1}, .arguments = {{"a", data}}}}});
  const Experiment opened = open_document(folder / "k.warplens").experiment;
  EXPECT_EQ(opened.setup.arguments.at("a").text(), "@my data.csv");
  EXPECT_THAT(values_of(*run(opened.kernel, opened.setup), "a"), testing::ElementsAre(2, 3));
}

TEST(Documents, KeepThatTemplateArgumentsAreAGuess) {
  const Folder folder;
  const std::string source = "template <int Step> __global__ void k(int* a) { a[threadIdx.x] = Step; }";
  for (const std::string name : {"k", "k<4>"}) {
    save_document(folder / "k.warplens", {{compile(source, name)}});
    const KernelPtr opened = open_document(folder / "k.warplens").experiment.kernel;
    EXPECT_EQ(std::ranges::count(opened->sheet.guessed, "template arguments"), name == "k" ? 1 : 0);
  }
}

TEST(Documents, ThatAreCutShortOrNewerSaySo) {
  const std::string text = read_file("tests/data/version1.warplens", 1 << 20);
  Json newer = parse_json(text);
  newer["version"] = 99;
  EXPECT_THAT([&] { parse_document(text.substr(0, text.size() / 2)); },
              ThrowsMessage<InputError>(HasSubstr("cut short")));
  EXPECT_THAT([&] { parse_document(json_text(newer)); },
              ThrowsMessage<InputError>(HasSubstr("newer Warplens")));
  EXPECT_THAT([&] { parse_document(std::string(100'000, '[')); },
              ThrowsMessage<InputError>(HasSubstr("nests")));
}

TEST(Recordings, CoverEveryBuiltInKernelButNoEditedOne) {
  const std::string gpu = "H100 80GB HBM3";
  std::vector<std::string> unrecorded;
  for (const Family& family : kernel_families()) {
    for (const Kernel& kernel : family.kernels) {
      const Sweep* const sweep =
          recorded_sweep(standard_sweep(block_size_sweep, {find_built_in(kernel.name)}), gpu);
      if (sweep == nullptr) {
        unrecorded.push_back(kernel.name);
      } else {
        EXPECT_EQ(sweep->points.back().time.source, TimeSource::Recorded);
      }
    }
  }
  EXPECT_THAT(unrecorded, testing::IsEmpty()) << "Run warplens record --from on an H100.";
  auto edited = std::make_shared<Kernel>(*find_built_in("saxpy"));
  edited->code.source.insert(0, "\n");
  EXPECT_EQ(recorded_sweep(standard_sweep(block_size_sweep, {edited}), gpu), nullptr);
  EXPECT_EQ(recorded_sweep(standard_sweep(block_size_sweep, {find_built_in("saxpy")}), "T4"), nullptr);
}

TEST(Sweeps, AWrongOrRefusedPointIsNeverTheBestAndStaysTextInASpreadsheet) {
  Sweep sweep = Lab().sweep({.base = {find_built_in("saxpy"), {1 << 16}, "emulator"},
                             .grids = {{1}, {256}},
                             .blocks = {{256}, {2048}}},
                            {}, {});
  ASSERT_EQ(sweep.points.size(), 4);
  EXPECT_EQ(sweep.points[0].check, Check::Mismatch);
  EXPECT_THAT(sweep.points[1].problem, HasSubstr("limit of 1024"));
  EXPECT_EQ(sweep.best(), &sweep.points[2]);
  sweep.points[0].kernel = "=1+\"1\"";
  EXPECT_THAT(sweep_csv(sweep), HasSubstr("\"'=1+\"\"1\"\"\""));
}

}  // namespace
}  // namespace warplens::test

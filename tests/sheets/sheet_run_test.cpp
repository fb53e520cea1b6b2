// Sources with sheets, from the compiler to the result.
#include <gmock/gmock.h>

#include "compile/compiler.h"
#include "fake_gpu.h"
#include "link/worker_runner.h"
#include "sheets/sheet_samples.h"
#include "support.h"

namespace warplens::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<double> final_values(const Result& result, const std::string& name) {
  std::vector<double> values;
  for (const uint64_t bits : result.final_measurement().arrays.at(name).head.bits)
    values.push_back(Scalar{result.final_plan().find_array(name)->type, bits}.number());
  return values;
}

TEST(Sheets, RunEveryLaunchAndJudgeByTheReference) {
  const KernelPtr scan = compile(scan_with_sheet);
  const ResultPtr result = run(scan, {.arguments = {{"in", "[1,2,3,4,5,6,7,8,9,10]"}}});
  EXPECT_EQ(result->check, Check::Match);
  EXPECT_THAT(faults_of(*result), IsEmpty());
  EXPECT_THAT(final_values(*result, "out"), ElementsAre(1, 3, 6, 10, 15, 21, 28, 36, 45, 55));
  EXPECT_THAT(final_values(*result, "totals"), ElementsAre(36, 19));
  // The first launch is in view, and has not yet added the totals.
  EXPECT_THAT(values_of(*result, "out"), ElementsAre(1, 3, 6, 10, 15, 21, 28, 36, 9, 19));

  const ResultPtr wrong =
      run(compile(with_changed(scan_with_sheet, "int b = 0", "int b = 1")), {.launch = 1});
  EXPECT_EQ(wrong->check, Check::Mismatch);
  EXPECT_EQ(wrong->arrays.at("out").mismatches, 12);
}

TEST(Sheets, ShowALaunchOnTheDataThatItReallyHad) {
  const KernelPtr shift = compile(shift_with_sheet);
  const ResultPtr third = run(shift, {.launch = 2});
  EXPECT_EQ(third->plan.find_array("now")->initial(0).number(), 8);
  EXPECT_THAT(values_of(*third, "next"), ElementsAre(8, 16, 24, 0));
  EXPECT_THAT(final_values(*third, "now"), ElementsAre(8, 16, 24, 0));
  EXPECT_THAT(faults_of(*third), IsEmpty());
  EXPECT_THAT(final_values(*run(shift, {.settings = {{"steps", int64_t{4}}}}), "now"),
              ElementsAre(0, 16, 32, 48));
}

TEST(Sheets, ReportTheFindingsOfEveryLaunchOnce) {
  const ResultPtr past_end = run(compile(with_changed(scan_with_sheet, "if (i >= n) return;", "")));
  const Finding& finding = finding_of(*past_end, FindingKind::OutOfBounds);
  EXPECT_EQ(finding.launch, 1);
  EXPECT_THAT(finding.message, HasSubstr("Launch 2 of 2, add_totals"));

  // The edge that the first turn leaves unset is read by the second.
  const ResultPtr edge = run(compile(with_changed(shift_with_sheet, "i < n)", "i > 0 && i < n)")));
  EXPECT_EQ(finding_of(*edge, FindingKind::Uninitialized).launch, 1);
  EXPECT_EQ(std::ranges::count(edge->findings, FindingKind::Uninitialized, &Finding::kind), 1);

  const std::string stops =
      with_changed(shift_with_sheet, "  if (i < n)", "  if (from[1] == 0) __trap();\n  if (i < n)");
  EXPECT_EQ(run(compile(stops), {.launch = 2})->plan.number, 1);
}

TEST(Sheets, GiveTheSameThroughTheWorker) {
  for (const std::string& source : {scan_with_sheet, shift_with_sheet}) {
    const Experiment experiment{.kernel = compile(source), .setup = {.launch = 1}, .device = "emulator"};
    Lab lab;
    lab.attach("emulator", std::make_shared<WorkerRunner>("emulator", "emulator"));
    const ResultPtr there = lab.run(experiment, {});
    const ResultPtr here = Lab().run(experiment, {});
    EXPECT_EQ(there->check, here->check);
    for (const ArraySpec& array : here->final_plan().arrays)
      EXPECT_EQ(final_values(*there, array.name), final_values(*here, array.name)) << array.name;
  }
}

TEST(Sheets, AreTimedWholeOnAGpuAndCheckedOnTheEmulator) {
  Lab lab;
  FakeGpu::attach_to(lab);
  const Experiment scan{.kernel = compile(scan_with_sheet), .device = "gpu:0"};
  const ResultPtr result = lab.run(scan, {});
  constexpr double launch_us = FakeGpu::floor_us + 2 * FakeGpu::block_us;
  EXPECT_EQ(result->check, Check::Match);
  EXPECT_EQ(result->time.median_us(), launch_us);
  EXPECT_EQ(result->final_measurement().time.median_us(), 2 * launch_us);
  const SweepPoint point = lab.sweep({.base = scan}, {}, {}).points.front();
  EXPECT_EQ(point.time.median_us(), 2 * launch_us);
  EXPECT_EQ(point.check, Check::Match);

  const KernelPtr edge = compile(with_changed(shift_with_sheet, "i < n)", "i > 0 && i < n)"));
  EXPECT_EQ(finding_of(*lab.run({.kernel = edge, .device = "gpu:0"}, {}), FindingKind::Uninitialized).launch,
            1);
}

TEST(Sheets, SetTheFilesOwnConstantsAndTemplates) {
  const KernelPtr kernel = compile(R"(#define A 1
constexpr int B = 1;
template <class T, int C> __global__ void k(T* out) { out[0] = A; out[1] = B; out[2] = C; out[3] = D; }
/* warplens
defines = { A = 2, B = 3, C = "A * 2", D = 0.5, T = "float" }
arrays.out = { shape = [4] }
launch = [{ kernel = "k<T, C>", block = [1], grid = [1] }]
*/)");
  EXPECT_THAT(values_of(*run(kernel), "out"), ElementsAre(2, 3, 4, 0.5));
  const ResultPtr changed = run(kernel, {.settings = {{"A", int64_t{5}}, {"T", "int"}}});
  EXPECT_THAT(values_of(*changed, "out"), ElementsAre(5, 3, 10, 0));
}

TEST(Sheets, FillByFormulaAndPassNullAndOffsets) {
  const KernelPtr kernel = compile(R"cuda(
__global__ void k(const int* index, const int* rest, const int* none, int* out, float scale) {
  out[threadIdx.x] = none == nullptr && index[threadIdx.x] < 3 ? rest[threadIdx.x] * scale : -1;
}
/* warplens
sizes.K = 3
arrays.index = { shape = ["K"], fill = "=random(K)" }
arrays.all = { shape = ["2 * K"], fill = "=i * i" }
arrays.out = { shape = "K" }
launch = [{ block = ["K"], grid = [1], args = ["index", "all + K", "null", "out", "6.0 / K"] }]
*/)cuda");
  const ResultPtr result = run(kernel);
  EXPECT_THAT(values_of(*result, "out"), ElementsAre(18, 32, 50));
  EXPECT_EQ(result->plan.launch_code(), "k<<<1, 3>>>(index, all + 3, nullptr, out, 2.0f);");
}

TEST(Sheets, ShowTheirMistakesOnTheirLine) {
  const std::vector<std::tuple<std::string, std::string, int, std::string>> mistakes{
      {"n = 20", "n = ", 5, "not valid TOML"},
      {"n = 20", "n = 20 # caf\xe9 au lait", 5, "Save the file as UTF-8"},
      {"n = 20", "n = \"n + 1\"", 5, "circle"},
      {"fill = \"random\"", "fil = \"random\"", 11, "no key \"fil\""},
      {"\"random\"", "\"rnd\"", 11, "no way to fill"},
      {"ceil_div(n, BLOCK)", "ceil_div(n, BLOK)", 13, "no size or define \"BLOK\""},
      {"ceil_div(n, BLOCK)", "n / 32", 13, "at least one element"},
      {"\"4 * BLOCK\"", "\"4 * \"", 19, "missing"},
      {"\"add_totals\"", "\"add_total\"", 23, "no kernel \"add_total\""},
      {"[\"out\", \"totals\", \"n\"]", "[\"out\", \"n\"]", 26, "takes 3 arguments"},
      {"[\"out\", \"totals\", \"n\"]", "[\"out\", \"total\", \"n\"]", 26, "no array \"total\""},
      {"[\"out\", \"totals\", \"n\"]", "[\"out\", \"totals\", \"in\"]", 26, "single value"},
      {"[\"out\", \"totals\", \"n\"]", "[\"out\", \"totals\", \"m\"]", 26, "\"m\""},
      {"grid   = [1]", "grid   = [1]\nrepeat = 1e6", 32, "at most 10,000"},
      {"n = 65", "m = 65", 35, "no size or define \"m\""}};
  Compiler compiler;
  for (const auto& [right, wrong, line, words] : mistakes) {
    const Compilation compilation =
        compiler.compile({.name = "s.cu", .text = with_changed(scan_with_sheet, right, wrong)}, "", {});
    EXPECT_THAT(compilation.kernels, IsEmpty()) << wrong;
    ASSERT_EQ(compilation.diagnostics.size(), 1) << wrong;
    EXPECT_EQ(compilation.diagnostics.front().line, line) << wrong;
    EXPECT_THAT(compilation.diagnostics.front().message, HasSubstr(words));
  }
}

TEST(Sheets, BlameAListThatDoesNotFitItsShapeAndNotTheSwap) {
  const KernelPtr listed = compile(with_changed(shift_with_sheet, "\"iota\"", "[8, 0, 0, 0]"));
  const auto refusal = testing::ThrowsMessage<InputError>(
      HasSubstr("now has 4 values from its data, and its shape asks for 6"));
  EXPECT_THAT([&] { make_plan({listed, {.n = 6}}); }, refusal);
  EXPECT_THAT([&] { make_plan({listed, {.n = 6, .arguments = {{"now", "[1,2,3,4]"}}}}); }, refusal);
}

TEST(Sheets, ExplainACoverInTheOrderOfTheShape) {
  const std::string source = R"(__global__ void k(int* out, int rows, int columns) {
  int row = blockIdx.y * 4 + threadIdx.y, column = blockIdx.x * 4 + threadIdx.x;
  if (row < rows && column < columns) out[row * columns + column] = 1;
}
/* warplens
[sizes]
rows = 10
columns = 3
[arrays]
out = { shape = ["rows", "columns"] }
[[launch]]
block = [4, 4]
cover = ["rows", "columns"]
*/)";
  const ResultPtr swapped = run(compile(source));
  const Finding& finding = finding_of(*swapped, FindingKind::InvalidLaunch);
  EXPECT_EQ(finding.where.line, 13);
  EXPECT_THAT(finding.message, HasSubstr(R"(write cover = ["columns", "rows"])"));
  // Here x runs down the rows, so the same cover is right.
  const std::string turned =
      with_changed(with_changed(source, "int row =", "int column ="), ", column =", ", row =");
  EXPECT_THAT(faults_of(*run(compile(turned))), IsEmpty());
}

TEST(ExpectedValues, AreNamedAtTheFirstWrongCellHoweverFarIn) {
  const Folder folder;
  std::string values;
  for (int i = 0; i < 5000; ++i) values += i == 4500 ? "7\n" : "1\n";
  const std::string file =
      folder.write("k.cu", "__global__ void k(int* out, int n) { for (int i = 0; i < n; i++) out[i] = 1; }");
  const Outcome outcome =
      cli({"run", file, "-n", "5000", "--expect", "out=" + folder.write("out.csv", values).string()});
  EXPECT_THAT(outcome.output, HasSubstr("wrong in 1 cell: out[4500] is 1 and should be 7"));
}

TEST(ExpectedValues, AllowForRoundingAndNoMore) {
  const KernelPtr kernel = compile(R"(struct Pair { char tag; double value; };
__global__ void k(float* real, long long* whole, Pair* pair) {
  *real = 1.0f / 3; *whole = (1LL << 53) + 1; *pair = {7, 0.1 + 0.2};
})");
  const auto check = [&](const char* name, const char* values) {
    return run(kernel, {.n = 1, .block = Dim3{1}, .expected = {{name, values}}})->check;
  };
  EXPECT_EQ(check("real", "[0.333333]"), Check::Match);
  EXPECT_EQ(check("real", "[0.3333]"), Check::Mismatch);
  EXPECT_EQ(check("real", "[inf]"), Check::Mismatch);
  EXPECT_EQ(check("whole", "[9007199254740993]"), Check::Match);
  EXPECT_EQ(check("whole", "[9007199254740992]"), Check::Mismatch);
  EXPECT_EQ(check("pair", "[{7, 0.3}]"), Check::Match);
  EXPECT_EQ(check("pair", "[{7, 0.3000001}]"), Check::Mismatch);
  EXPECT_THROW(check("real", "[1, 2]"), InputError);
  EXPECT_THROW(check("other", "[1]"), InputError);
}

TEST(ExpectedValues, AreNotTakenFromAReferenceThatFails) {
  const ResultPtr result = run(compile(with_changed(scan_with_sheet, "i = 0; i < n;", "i = 0; i <= n;")));
  EXPECT_EQ(result->check, Check::None);
  EXPECT_THAT(finding_of(*result, FindingKind::OutOfBounds).message, HasSubstr("The reference launch fails"));
}

TEST(SheetCommands, SetSweepAndExpect) {
  const Folder folder;
  const std::string file = folder.write("scan.cu", scan_with_sheet);
  const std::string sums = folder.write("sums.csv", "1\r\n2\r\n3\r\n4\r\n6\r\n");
  const Outcome outcome = cli({"run", file, "--set", "n=5", "--set", "BLOCK=2", "--arg", "in=ones",
                               "--expect", "out=" + sums, "--device", "emulator", "--json"});
  const Json result = outcome.json();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(result["arrays"]["out"]["mismatches"], 1);
  EXPECT_EQ(result["arrays"]["totals"]["values"], Json({2, 2, 1}));
  EXPECT_EQ(result["launches"][1]["kernel"], "add_totals");
  EXPECT_EQ(result["guessed"], Json::array());

  const Json points =
      cli({"sweep", file, "--set", "BLOCK=4,8", "-n", "10:20:10", "--device", "emulator", "--json"})
          .json()["points"];
  ASSERT_EQ(points.size(), 4);
  EXPECT_EQ(points[1]["set"], Json({{"BLOCK", 4}, {"n", 20}}));
  for (const Json& point : points) EXPECT_EQ(point["check"], "match");

  const Json estimated =
      cli({"sweep", file, "--set", "BLOCK=8", "--estimate", "h100", "--json"}).json()["points"];
  EXPECT_THAT(estimated[0]["time"]["method"].get<std::string>(), HasSubstr("sum over the launches"));
  EXPECT_THAT(cli({"run", file, "--set", "BLOK=4"}).errors, HasSubstr("no size or define \"BLOK\""));
  EXPECT_THAT(cli({"run", file, "--launch", "3"}).errors, HasSubstr("no launch 3"));
}

TEST(SheetCommands, SetADefineOfAFileWithNoSheet) {
  const Folder folder;
  const std::string file = folder.write(
      "k.cu", "#define OWN 1\n__global__ void k(int* out, int n, int add) { *out = OWN * GIVEN + add; }");
  const Outcome outcome = cli({"run", file, "-n", "1", "--block", "1", "--set", "OWN=6", "--set", "GIVEN=7",
                               "--set", "add=100", "--json"});
  EXPECT_EQ(outcome.json()["arrays"]["out"]["values"][0], 142);
}

TEST(SheetCommands, ReadDataOnlyFromTheSheetsOwnFolder) {
  const Folder folder;
  std::filesystem::create_directories(folder / "lab");
  folder.write("lab/start.csv", "5,6,7");
  folder.write("outside.csv", "5,6,7");
  const auto run_with = [&](const std::string& fill) {
    return cli({"run", folder.write("lab/shift.cu", with_changed(shift_with_sheet, "iota", fill)), "--json"});
  };
  EXPECT_EQ(run_with("@start.csv").json()["arrays"]["now"]["values"], Json({40, 48, 56}));
  EXPECT_EQ(
      cli({"run", folder / "lab/shift.cu", "--save", "now=" + (folder / "lab/start.csv").string()}).status,
      2);
  EXPECT_THAT(run_with("@../outside.csv").errors, HasSubstr("shift.cu:11: error"));
}

TEST(Photographs, KeepTheirWidthAndHeight) {
  const Folder folder;
  std::string picture = "P6 76 62 255\n";
  for (int i = 0; i < 76 * 62 * 3; ++i) picture += static_cast<char>(i * 7 % 251);
  const std::string photo = folder.write("photo.ppm", picture);

  for (const std::string kernel : {"grayscale", "blur", "blur_tiled", "blur_constant"}) {
    const bool is_gray = kernel == "grayscale";
    const Json result = cli({"run", kernel, "--arg", (is_gray ? "rgb=@" : "in=@") + photo, "--json"}).json();
    EXPECT_EQ(result["launch"]["grid"], Json({5, 4, 1})) << kernel;
    EXPECT_EQ(result["launch"]["block"], Json({16, 16, 1}));
    EXPECT_EQ(result["arrays"][is_gray ? "gray" : "out"]["shape"], Json({62, 76}));
    EXPECT_EQ(result["arrays"][is_gray ? "gray" : "out"]["checked"], 76 * 62);
    EXPECT_EQ(result["check"], "match");
  }
  const Json square_only = cli({"run", "transpose_naive", "--arg", "in=@" + photo, "--json"}).json();
  EXPECT_EQ(square_only["check"], "none");
  EXPECT_THAT(square_only["findings"][0]["message"].get<std::string>(), HasSubstr("sheared"));
}

TEST(EditedBuiltIns, KeepTheirReferenceAndLesson) {
  const KernelPtr saxpy = find_built_in("saxpy");
  const KernelPtr wrong = compile(with_changed(saxpy->code.source, "+ y[i]", "- y[i]"));
  EXPECT_EQ(run(wrong)->check, Check::Mismatch);
  EXPECT_EQ(wrong->sheet.lesson, saxpy->sheet.lesson);
  EXPECT_EQ(run(compile(with_changed(saxpy->code.source, "a * x[i] + y[i]", "y[i] + x[i] * a")))->check,
            Check::Match);

  // The reference never reads past an array that the sheet has made smaller.
  EXPECT_EQ(run(compile(with_changed(saxpy->code.source, "[\"n\"], fill", "[3], fill")))->check, Check::None);
  // A sheet that its kernel has outgrown gives way to a guess.
  EXPECT_FALSE(
      compile(with_changed(saxpy->code.source, "float* y)", "float* y, float b)"))->sheet.is_written);
}

}  // namespace
}  // namespace warplens::test

// Finding NVRTC and its headers wherever a distribution puts them.
#include "platform/toolkit.h"

#include <gmock/gmock.h>

#include "platform/files.h"
#include "support.h"

namespace warplens::test {
namespace {

using testing::HasSubstr;

#ifdef __aarch64__
constexpr const char* debian_libraries = "lib/aarch64-linux-gnu";
constexpr const char* conda_headers = "targets/sbsa-linux/include";
#else
constexpr const char* debian_libraries = "lib/x86_64-linux-gnu";
constexpr const char* conda_headers = "targets/x86_64-linux/include";
#endif

// Each layout is made of links to the real compiler.
class Toolkits : public testing::Test {
 protected:
  static void link_libraries(const std::filesystem::path& into) {
    create_directories(into);
    for (const auto& entry : std::filesystem::directory_iterator(find_nvrtc().library.parent_path())) {
      if (entry.path().filename().string().starts_with("libnvrtc"))
        create_symlink(entry.path(), into / entry.path().filename());
    }
  }

  static void link_headers(const std::filesystem::path& as) {
    create_directories(as.parent_path());
    create_directory_symlink(find_nvrtc().headers, as);
  }

  Outcome command(const std::vector<std::string>& arguments) const {
    return cli(arguments, "", {"WARPLENS_TOOLKIT=" + root.string(), "XDG_DATA_HOME=" + data.string()});
  }

  void expect_headers_in(const std::filesystem::path& headers) const {
    EXPECT_THAT(command({"compiler"}).output, HasSubstr("Its headers are in " + headers.string() + "\n"));
    const auto source = folder.write("half.cu", R"(#include <cuda_fp16.h>
      __global__ void k(float* out) { out[threadIdx.x] = __half2float(__int2half_rn(threadIdx.x)); })");
    const Outcome outcome = command({"run", source.string(), "--device", "emulator"});
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
  }

  Folder folder;
  std::filesystem::path root = folder / "toolkit";
  std::filesystem::path data = folder / "data";
};

TEST_F(Toolkits, AreFoundAsDebianAndUbuntuLayThemOut) {
  link_libraries(root / debian_libraries);
  link_headers(root / "include");
  expect_headers_in(root / "include");
}

TEST_F(Toolkits, AreFoundAsCondaLaysThemOut) {
  link_libraries(root / "lib");
  create_directories(root / "include");
  link_headers(root / conda_headers);
  expect_headers_in(root / conda_headers);
}

TEST_F(Toolkits, OneWithoutCurandRefusesOnlyKernelsThatUseIt) {
  link_libraries(root / "lib");
  create_directories(root / "include");
  write_file(root / "include/cuda_fp16.h", "");
  const auto run_with = [&](const std::string& body) {
    const auto source =
        folder.write("k.cu", "#include <curand_kernel.h>\n__global__ void k() {" + body + "}");
    return command({"run", source.string(), "--device", "emulator"});
  };
  EXPECT_EQ(run_with("").status, 0);
  EXPECT_THAT(run_with("curandState state;").errors, HasSubstr("This compiler came without cuRAND"));
}

TEST_F(Toolkits, OneWithoutNvccFindsNoFaultWithSoundHostCode) {
  link_libraries(root / "lib");
  const auto source = folder.write("k.cu", R"(#include <algorithm>
    void fill(int* values) { std::generate(values, values + 4, [] { return 1; }); }
    const int largest = std::max({1, 2, 3});
    __global__ void k() {})");
  const Outcome outcome = command({"run", source.string(), "--device", "emulator"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.output + outcome.errors, testing::Not(HasSubstr("does not compile")));
}

TEST_F(Toolkits, OneWithNoHeadersServesUntilOneIsFetched) {
  link_libraries(root / "lib");
  EXPECT_THAT(command({"compiler"}).output, HasSubstr("It has no headers"));
  EXPECT_EQ(command({"run", folder.write("k.cu", "__global__ void k() {}").string()}).status, 0);

  link_libraries(data / "warplens/compiler/lib");
  link_headers(data / "warplens/compiler/include");
  expect_headers_in(data / "warplens/compiler/include");
}

}  // namespace
}  // namespace warplens::test

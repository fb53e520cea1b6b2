// The worker and its supervisor: faults, cancels, kills, and a link over ssh.
#include <gmock/gmock.h>
#include <netinet/in.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "link/worker_runner.h"
#include "platform/system.h"
#include "support.h"

namespace warplens::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Control cancelled_after(std::chrono::milliseconds delay, std::jthread& timer) {
  std::stop_source source;
  timer = std::jthread([=]() mutable {
    std::this_thread::sleep_for(delay);
    source.request_stop();
  });
  return {source.get_token()};
}

void kill_workers() {
  for (const int id : worker_ids()) kill(id, SIGKILL);
}

TEST(Worker, StartsAgainAfterACancelOrAKill) {
  WorkerRunner runner("gpu", "emulator");
  const Plan square = make_plan({find_built_in("square")});
  std::jthread timer;
  EXPECT_THROW(runner.measure(make_plan({find_built_in("matmul_naive"), {2048, Dim3{16, 16}}}), Depth::Run,
                              cancelled_after(std::chrono::milliseconds(200), timer)),
               Cancelled);
  EXPECT_EQ(runner.measure(square, Depth::Run, {}).check, Check::Match);
  kill(worker_ids().back(), SIGKILL);
  EXPECT_EQ(Scalar({ScalarType::F32, runner.read(square, {"a", 9, 1}, {}).bits.at(0)}).number(), 81);
}

TEST(Worker, EndsWhenItsInputDoes) {
  const Outcome outcome = run_command({executable_folder() / "warplens-worker"});
  EXPECT_EQ(outcome.status, 0);
}

TEST(Worker, OfAnotherVersionOrMissingGetsAClearMessage) {
  const Folder folder;
  const auto script = folder.write(
      "old",
      "#!/bin/sh\necho 'Welcome!'\necho '{\"done\":{\"protocol\":0,\"version\":\"0.0\"}}'\nread line\n");
  permissions(script, std::filesystem::perms::owner_all);
  EXPECT_THAT(cli({"run", "square", "--device", "gpu"}, "", {"WARPLENS_WORKER=" + script.string()}).errors,
              HasSubstr("another version"));
  const Outcome missing = cli({"run", "square"}, "", {"WARPLENS_WORKER=" + (folder / "none").string()});
  EXPECT_EQ(missing.status, 0);
  EXPECT_THAT(missing.output, HasSubstr("cannot be started"));
}

TEST(Worker, AHostNameIsNeverAnOptionOrACommand) {
  for (const char* const device :
       {"ssh:-oProxyCommand=x", "ssh:a;b", "ssh:$(x)", "ssh:", "ssh:a b", "slurm:-x", "ssh:u@-x", "cpu"}) {
    EXPECT_THROW(DeviceName{device}, InputError) << device;
  }
  for (const char* const device : {"ssh:me@lab-3.example", "slurm", "slurm:gpu_short", "gpu:1"})
    EXPECT_NO_THROW(DeviceName{device}) << device;
}

// A real sshd on a free port of the loopback interface, with keys of its own.
class Remote : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists("/usr/sbin/sshd")) GTEST_SKIP() << "openssh-server is not installed";
    for (const char* const key : {"host", "user"})
      ASSERT_EQ(run_command({"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder_ / key}).status, 0);
    const int port = free_port();
    std::error_code only_root_needs_it;
    std::filesystem::create_directory("/run/sshd", only_root_needs_it);
    folder_.write("sshd", fmt::format("ListenAddress 127.0.0.1:{}\nHostKey {}\nAuthorizedKeysFile "
                                      "{}\nStrictModes no\nPidFile none\nPasswordAuthentication no\n",
                                      port, (folder_ / "host").string(), (folder_ / "user.pub").string()));
    const char* const settings = R"(my ssh\settings)";
    folder_.write(settings, fmt::format("Host lab\nHostName 127.0.0.1\nPort {}\nIdentityFile "
                                        "{}\nUserKnownHostsFile {}\nStrictHostKeyChecking accept-new\n",
                                        port, (folder_ / "user").string(), (folder_ / "known").string()));
    server_ = std::make_unique<Process>(
        std::vector<std::string>{"/usr/sbin/sshd", "-D", "-e", "-f", folder_ / "sshd"});
    for (std::string log; log.find("Server listening") == std::string::npos; log += server_->take_errors())
      ASSERT_TRUE(server_->exchange(100)) << log;
    setenv("WARPLENS_SSH_OPTIONS", fmt::format(R"(-F "{}")", (folder_ / settings).string()).c_str(), 1);
    setenv("WARPLENS_REMOTE_WORKER", ("'" + (executable_folder() / "warplens-worker").string() + "'").c_str(),
           1);
  }

  static int free_port() {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int probe = socket(AF_INET, SOCK_STREAM, 0);
    EXPECT_EQ(bind(probe, reinterpret_cast<sockaddr*>(&address), size), 0);
    getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size);
    close(probe);
    return ntohs(address.sin_port);
  }

  Folder folder_;
  std::unique_ptr<Process> server_;
};

TEST_F(Remote, RunsOverSshAndSurvivesALinkCutInMidSweep) {
  Lab lab;
  const Experiment experiment{find_built_in("saxpy"), {.n = 10'000}, "ssh:lab"};
  const ResultPtr result = lab.run(experiment, {});
  EXPECT_EQ(result->check, Check::Match);
  EXPECT_EQ(result->device.id, "ssh:lab");
  EXPECT_EQ(lab.read(*result, {"y", 9000, 10}, {}).bits.size(), 10);

  Sweep kept;
  const auto cut_after_two = [&](const Sweep& so_far) {
    append_latest(kept, so_far);
    if (kept.points.size() != 2) return;
    server_.reset();
    for (const int id : child_ids("ssh")) kill(id, SIGTERM);
  };
  EXPECT_THAT(
      [&] {
        lab.sweep({.base = experiment, .blocks = {{32}, {64}, {128}, {256}}}, cut_after_two, {});
      },
      ThrowsMessage<DeviceError>(HasSubstr("ssh:lab")));
  ASSERT_EQ(kept.points.size(), 2);
  EXPECT_TRUE(kept.points.back().valid());
}

TEST_F(Remote, AMissingWorkerIsNamed) {
  setenv("WARPLENS_REMOTE_WORKER", "no-such-worker", 1);
  EXPECT_THAT(
      [] {
        Lab().run({find_built_in("square"), {}, "ssh:lab"}, {});
      },
      ThrowsMessage<DeviceError>(HasSubstr("no-such-worker")));
}

TEST(Gpu, AFaultInMidSweepIsMarkedAndTheSweepGoesOn) {
  SKIP_WITHOUT_GPU();
  const KernelPtr kernel = compile(
      "__global__ void k(float* a, int n) { if (blockDim.x == 64) a += 1LL << 40; a[threadIdx.x] = 1; }");
  Lab lab;
  const Sweep sweep = lab.sweep({.base = {kernel, {1024}, "gpu"}, .blocks = {{32}, {64}, {128}}}, {}, {});
  EXPECT_TRUE(sweep.points.at(0).valid() && sweep.points.at(2).valid());
  EXPECT_THAT(sweep.points.at(1).problem, HasSubstr("CUDA_ERROR_ILLEGAL_ADDRESS"));
  EXPECT_THAT(faults_of(*lab.run({kernel, {1024, Dim3{64}}, "gpu"}, {})),
              testing::IsSupersetOf({"device-fault", "out-of-bounds"}));
  EXPECT_EQ(lab.run({find_built_in("square"), {}, "gpu"}, {})->check, Check::Match);
}

TEST(Gpu, ALongSpinCanBeCancelledAndAKilledWorkerLosesNoPoint) {
  SKIP_WITHOUT_GPU();
  const KernelPtr spin = compile(
      "__global__ void k(int* a) { long long end = clock64() + 20000000000LL; while (clock64() < end) {} *a "
      "= 1; }");
  WorkerRunner runner("gpu:0", "gpu:0");
  runner.info({});
  std::jthread timer;
  EXPECT_THROW(runner.measure(make_plan({spin, {.block = Dim3{1}, .grid = Dim3{1}}}), Depth::Run,
                              cancelled_after(std::chrono::milliseconds(700), timer)),
               Cancelled);
  EXPECT_EQ(runner.measure(make_plan({find_built_in("square")}), Depth::Run, {}).check, Check::Match);

  const Sweep sweep =
      Lab().sweep({.base = {find_built_in("saxpy"), {1 << 20}, "gpu"}, .blocks = {{32}, {64}, {128}}},
                  [](const Sweep& so_far) {
                    if (so_far.points.size() == 1) kill_workers();
                  },
                  {});
  EXPECT_TRUE(std::ranges::all_of(sweep.points, &SweepPoint::valid));
}

}  // namespace
}  // namespace warplens::test

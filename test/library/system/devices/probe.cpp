// Prints what dispatch decides on this machine, and fails unless each argument is among the lines, up to a comma or the
// line's end. It holds no kernels, so it is cheap to build for each source of facts.
#include <cstdio>
#include <cstring>

#include "../../../../dispatch/device/report.hpp"

namespace {

int pretended_core = 0;

bool has_phrase(const char* text, const char* phrase) {
  for (const char* found = std::strstr(text, phrase); found; found = std::strstr(found + 1, phrase)) {
    const char next = found[std::strlen(phrase)];
    if (next == '\n' || next == ',') return true;
  }
  return false;
}

}  // namespace

// These replace the system's, to put the thread on each core in turn.
extern "C" int sched_getcpu() noexcept { return pretended_core; }
extern "C" unsigned long GetCurrentProcessorNumber() { return static_cast<unsigned long>(pretended_core); }

int main(int argument_count, char** arguments) {
  using namespace armlet;
  const detail::Device& device = detail::this_device();

  char schedules[9] = {};
  for (pretended_core = 0; pretended_core < 8; ++pretended_core) {
    schedules[pretended_core] = detail::runs_in_order(device, Schedule::automatic, true) ? 'i' : 'o';
  }
  Variant forced = Variant::bf16_bfmmla;
  const bool allows_bfmmla = detail::resolve_variant(device, Type::bf16, forced);

  static char text[4096];
  const detail::System system = detail::read_system();
  const bool denies_fp16 = (system.cpuinfo_denies & detail::feature::kFp16) != 0;
  const size_t length = detail::write_report(system, device, text, sizeof text);
  if (length >= sizeof text) return 1;
  std::snprintf(text + length, sizeof text - length,
                "schedules: %s\nforced BFMMLA: %s\nstreams: %s\nFP16 by cpuinfo: %s\n", schedules,
                allows_bfmmla ? "runs" : "refused", device.follows_few_streams ? "few" : "many",
                denies_fp16 ? "denied" : "allowed");
  std::puts(text);

  int status = 0;
  for (int index = 1; index < argument_count; ++index) {
    if (has_phrase(text, arguments[index])) continue;
    std::printf("MISSING: %s\n", arguments[index]);
    status = 1;
  }
  return status;
}

// armlet-info: prints what armlet finds on this device, and which kernels it picks.
#include <armlet/armlet.hpp>
#include <cstdio>
#include <vector>

int main() {
  std::vector<char> report(armlet::dispatch_report(nullptr, 0) + 1);
  armlet::dispatch_report(report.data(), report.size());
  return std::fputs(report.data(), stdout) == EOF;
}

// Caches, their bandwidth, and the hardware stream prefetcher.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "cores.hpp"

namespace cyclemeter {

constexpr int kLineBytes = 64;

constexpr int64_t line_of(uint64_t address) { return static_cast<int64_t>(address / kLineBytes); }

// A set-associative cache with least-recently-used replacement.
class Cache {
 public:
  struct Line {
    int64_t number = -1;
    Cycle ready = 0;
    bool prefetched = false;
  };

  Cache(size_t kib, size_t ways) : ways_(ways), sets_(kib * 1024 / kLineBytes / ways), lines_(sets_ * ways) {}

  // Makes `number` the newest line of its set, evicting the oldest if it was absent.
  Line& touch(int64_t number, bool& hit) {
    Line* set = &lines_[(static_cast<size_t>(number) & (sets_ - 1)) * ways_];
    size_t way = 0;
    while (way < ways_ - 1 && set[way].number != number) ++way;
    hit = set[way].number == number;
    const Line line = hit ? set[way] : Line{number};
    for (; way > 0; --way) set[way] = set[way - 1];
    return set[0] = line;
  }

 private:
  size_t ways_, sets_;
  std::vector<Line> lines_;
};

class Memory {
 public:
  explicit Memory(const Core& core)
      : core_(core),
        l1_(core.l1.kib, core.l1.ways),
        in_flight_(core.prefetcher.misses_in_flight),
        streams_(core.prefetcher.streams) {
    for (const CacheLevel& level : {core.l2, core.l3})
      if (level.kib) outer_.push_back({level, Cache(level.kib, level.ways)});
  }

  // When the line is in L1.
  Cycle load(int64_t number, Cycle now) {
    bool hit = false;
    Cache::Line& line = l1_.touch(number, hit);
    if (!hit) line.ready = miss(number, now, true);
    const Cycle ready = line.ready;
    const bool first_use = !hit || line.prefetched;
    line.prefetched = false;
    if (first_use) follow_stream(number, now);
    return std::max(now, ready);
  }

  // When the store can leave the pipeline. A store miss costs bandwidth but no latency.
  Cycle store(int64_t number, Cycle now) {
    bool hit = false;
    l1_.touch(number, hit);
    if (hit) return now;
    const Cycle accepted = std::max(now, in_flight_[next_miss_]);
    miss(number, now, false);
    return accepted;
  }

  void prefetch(int64_t number, Cycle now) {
    bool hit = false;
    Cache::Line& line = l1_.touch(number, hit);
    if (!hit) line = {number, miss(number, now, true), true};
  }

  [[nodiscard]] int64_t l1_misses() const { return l1_misses_; }
  [[nodiscard]] int64_t dram_lines() const { return dram_lines_; }

 private:
  struct Outer {
    CacheLevel level;
    Cache cache;
    Cycle bus_free = 0;
  };
  struct Stream {
    int64_t line = -100, stride = 0, ahead = 0;
  };

  static Cycle transfer(Cycle& bus_free, Cycle now, const CacheLevel& level, bool waits) {
    const Cycle start = std::max(bus_free, now);
    bus_free = start + level.cycles_per_line;
    return start + (waits ? level.latency : 0);
  }

  Cycle miss(int64_t number, Cycle now, bool waits) {
    ++l1_misses_;
    Cycle& slot = in_flight_[next_miss_];
    next_miss_ = (next_miss_ + 1) % in_flight_.size();
    return slot = fetch(0, number, std::max(now, slot), waits);
  }

  // NOLINTNEXTLINE(misc-no-recursion): one level for each cache
  Cycle fetch(size_t depth, int64_t number, Cycle now, bool waits) {
    if (depth == outer_.size()) {
      ++dram_lines_;
      return transfer(dram_free_, now, core_.dram, waits);
    }
    Outer& outer = outer_[depth];
    bool hit = false;
    Cache::Line& line = outer.cache.touch(number, hit);
    if (!hit) line.ready = fetch(depth + 1, number, now, waits);
    return std::max(line.ready, transfer(outer.bus_free, now, outer.level, waits));
  }

  // Streams of a constant stride of up to four lines. The distance ramps up as a stream goes on.
  void follow_stream(int64_t number, Cycle now) {
    const auto predicts = [&](const Stream& stream) { return stream.line + stream.stride == number; };
    const auto is_near = [&](const Stream& stream) { return std::abs(number - stream.line) <= 4; };
    auto stream = std::find_if(streams_.begin(), streams_.end(), predicts);
    if (stream != streams_.end()) {
      stream->ahead = std::max<int64_t>(0, stream->ahead - 1);
      for (int n = 0; n < 2 && stream->ahead < core_.prefetcher.lines_ahead; ++n)
        prefetch(number + ++stream->ahead * stream->stride, now);
    } else {
      stream = std::find_if(streams_.begin(), streams_.end() - 1, is_near);  // or else the least recently used
      *stream = {0, is_near(*stream) ? number - stream->line : 0, 0};
    }
    stream->line = number;
    std::rotate(streams_.begin(), stream, stream + 1);
  }

  const Core& core_;
  Cache l1_;
  std::vector<Outer> outer_;
  std::vector<Cycle> in_flight_;
  std::vector<Stream> streams_;
  size_t next_miss_ = 0;
  Cycle dram_free_ = 0;
  int64_t l1_misses_ = 0, dram_lines_ = 0;
};

}  // namespace cyclemeter

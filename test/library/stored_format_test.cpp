// The stored format of packed weights, which users keep in files.
//
// This file writes the format by itself, from docs/packed-weights.md. fixtures/packed-v1/ holds what version 1 of the
// library wrote in each of its layouts; those files never change, and every release must read them.
#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>

#include "support/fixtures.hpp"

namespace test {
namespace {

using Bytes = std::vector<unsigned char>;

struct Header {
  char magic[8] = {'a', 'r', 'm', 'l', 'e', 't', 'P', 'W'};
  uint32_t version = 1;
  uint8_t type = 0;
  uint8_t side = 1;
  uint16_t reserved = 0;
  uint64_t count = 1;
  uint64_t rows = 0;
  uint64_t cols = 0;
  uint32_t panel_cols = 0;
  uint32_t vector_cols = 0;
  uint32_t unit = 0;
  uint32_t block_depth = 0;
  uint32_t header_bytes = 64;
  uint32_t checksum = 0;
};

Header header_of(const Bytes& bytes) {
  Header header;
  std::memcpy(&header, bytes.data(), sizeof header);
  return header;
}

// Writes the header, with a checksum that is right.
void set_header(Bytes& bytes, Header header) {
  header.checksum = 2166136261;
  for (const unsigned char byte : bytes_in(&header, sizeof header - 4)) {
    header.checksum = (header.checksum ^ byte) * 16777619;
  }
  std::memcpy(bytes.data(), &header, sizeof header);
}

// The weights of every sample: multiples of 1/64, which each type holds exactly.
Tensor sample_weights(const Header& header) {
  const auto rows = size_t(header.rows);
  const auto cols = size_t(header.cols);
  const View shape{Type{header.type}, nullptr, rows, cols, ptrdiff_t(cols), 1, ptrdiff_t(rows * cols)};
  return Tensor(shape, size_t(header.count)).generate([](size_t i) { return (double(i * 37 % 251) - 125) / 64; });
}

size_t round_up(size_t count, size_t multiple) { return (count + multiple - 1) / multiple * multiple; }

// The sample weights, in the layout that the header describes.
class SampleWriter {
 public:
  explicit SampleWriter(const Header& header)
      : header_(header), rows_(size_t(header.rows)), cols_(size_t(header.cols)), weights_(sample_weights(header)) {
    set_header(bytes, header);
    for (; matrix_ < header.count; ++matrix_) header.panel_cols == 0 ? add_lines() : add_blocks();
  }

  Bytes bytes = Bytes(sizeof(Header));

 private:
  void add_lines() {
    const bool is_left = header_.side == 0;
    for (size_t line = 0; line < (is_left ? rows_ : cols_); ++line) {
      for (size_t k = 0; k < header_.block_depth; ++k) is_left ? add(line, k) : add(k, line);
    }
  }

  void add_blocks() {
    const size_t whole_cols = cols_ - cols_ % header_.panel_cols;
    const size_t edge_start = std::min(whole_cols, cols_ - std::min<size_t>(cols_, header_.vector_cols));
    for (size_t row = 0; row < rows_; row += header_.block_depth) {
      for (size_t col = 0; col < whole_cols; col += header_.panel_cols) add_panel(row, col, header_.panel_cols);
      if (whole_cols < cols_) add_panel(row, edge_start, round_up(cols_ - edge_start, header_.vector_cols));
    }
  }

  void add_panel(size_t first_row, size_t first_col, size_t width) {
    const size_t end_row = std::min<size_t>(rows_, first_row + header_.block_depth);
    for (size_t row = first_row; row < end_row; row += header_.unit) {
      for (size_t i = 0; i < width * header_.unit; ++i) add(row + i % header_.unit, first_col + i / header_.unit);
    }
  }

  // Beyond the matrix, it is padding.
  void add(size_t row, size_t col) {
    const size_t size = bytes_of(weights_.view.type);
    bytes.resize(bytes.size() + size);
    if (row >= rows_ || col >= cols_) return;
    const unsigned char* element = weights_.memory.data() + ((matrix_ * rows_ + row) * cols_ + col) * size;
    std::memcpy(&bytes[bytes.size() - size], element, size);
  }

  Header header_;
  size_t rows_;
  size_t cols_;
  Tensor weights_;
  size_t matrix_ = 0;
};

Header random_header(Type type) {
  Header header;
  header.type = uint8_t(type);
  header.count = between(1, 2);
  header.rows = between(1, 40);
  header.cols = one_of<size_t>({between(1, 3), between(1, 70)});
  if (one_in(4)) {
    header.side = uint8_t(between(0, 1));
    header.block_depth = uint32_t((header.side == 0 ? header.cols : header.rows) + between(0, 5));
  } else {
    header.vector_cols = 1U << between(0, 4);
    header.panel_cols = header.vector_cols << between(0, 2);
    header.unit = 1U << between(0, 3);
    header.block_depth = header.unit * uint32_t(between(1, 12));
  }
  return header;
}

// Bytes that end against a guard page, if their alignment allows, and cannot be written.
GuardedMemory read_only(const Bytes& bytes) {
  GuardedMemory memory(round_up(bytes.size(), 4), Guard::back);
  std::copy(bytes.begin(), bytes.end(), memory.data());
  memory.make_read_only();
  return memory;
}

std::filesystem::path samples_folder() { return std::filesystem::path(__FILE__).parent_path() / "fixtures/packed-v1"; }

Bytes read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>()};
}

class Stored : public OnVariant {
 protected:
  [[nodiscard]] Bytes pack_sample(const Header& header, Accumulate sums) const {
    const Tensor matrices = sample_weights(header);
    const PackOptions options{Side{header.side}, sums, variant, size_t(header.count), matrices.view.batch_stride};
    Weights weights;
    EXPECT_EQ(pack_as(type, matrices, weights, options), Status::ok);
    return stored_bytes(weights, type);
  }

  // The bytes hold the sample weights. They must open and multiply, or else ask for repack, which must lose nothing.
  void expect_to_be_read(const Bytes& bytes, Accumulate sums) {
    const Header header = header_of(bytes);
    const GuardedMemory memory = read_only(bytes);
    const PackOptions options{Side::right, sums, variant};
    Weights repacked;
    ASSERT_EQ(repack(type, memory.data(), bytes.size(), repacked, options), Status::ok);
    ASSERT_EQ(stored_bytes(repacked, type), pack_sample(header, sums));
    Weights opened;
    const Status status = open_packed(type, memory.data(), bytes.size(), opened, options);
    ASSERT_TRUE(status == Status::ok || status == Status::packed_needs_repack) << message(status);
    ASSERT_TRUE(status == Status::ok || stored_bytes(repacked, type) != bytes);
    expect_to_multiply(header, status == Status::ok ? opened : repacked, sums);
  }

  void expect_to_multiply(const Header& header, const Weights& weights, Accumulate sums) {
    Product product = product_for(header);
    product.options.accumulate = sums;
    (header.side == 0 ? product.a : product.b) = sample_weights(header);
    ASSERT_EQ(product.call_with(weights, type).multiply(context), Status::ok);
    EXPECT_TRUE(product.holds_result());
  }

  [[nodiscard]] Product product_for(const Header& header) const {
    const auto rows = size_t(header.rows);
    const auto cols = size_t(header.cols);
    const auto count = size_t(header.count);
    const Types types{type, type, Type::f32};
    return {header.side == 0 ? ProductSpec{types, rows, 5, cols, count} : ProductSpec{types, 2, cols, rows, count},
            variant};
  }
};

ARMLET_SUITE_OF(StoredFormat, Stored, Type::f32, Type::f16, Type::bf16);

TEST_P(StoredFormat, IsWrittenAsDocumented) {
  for (size_t round = 0; round < rounds(2); ++round) {
    Header shape = random_header(type);
    if (round == 0) shape.rows = 2100;
    const Bytes packed = pack_sample(shape, one_of({Accumulate::f32, Accumulate::f16}));
    const Header header = header_of(packed);
    ASSERT_EQ(std::tie(header.type, header.side, header.count, header.rows, header.cols),
              std::tie(shape.type, shape.side, shape.count, shape.rows, shape.cols));
    ASSERT_EQ(packed, SampleWriter(header).bytes);
  }
}

TEST_P(StoredFormat, IsReadInAnyLayout) {
  for (size_t round = 0; round < rounds(3) && !HasFailure(); ++round) {
    expect_to_be_read(SampleWriter(random_header(type)).bytes, one_of({Accumulate::f32, Accumulate::f16}));
  }
}

class WithSamples : public Stored {
 protected:
  void SetUp() override {
    Stored::SetUp();
    if (!std::filesystem::exists(__FILE__)) GTEST_SKIP() << "this device does not have the sources";
  }
};

ARMLET_SUITE_OF(StoredSamples, WithSamples, Type::f32, Type::f16, Type::bf16);

TEST_P(StoredSamples, OfVersion1AreRead) {
  size_t samples = 0;
  for (const auto& file : std::filesystem::directory_iterator(samples_folder())) {
    const Bytes bytes = read_file(file.path());
    if (Type{header_of(bytes).type} != type) continue;
    SCOPED_TRACE(file.path().filename());
    for (const Accumulate sums : {Accumulate::f32, Accumulate::f16}) expect_to_be_read(bytes, sums);
    ++samples;
  }
  EXPECT_GE(samples, 5U);
}

// A sample that is missing is written to the current folder, from where it can be added.
TEST_P(StoredSamples, CoverEachLayoutThatIsWritten) {
  struct Shape {
    uint8_t side;
    uint64_t count;
    uint64_t rows;
    uint64_t cols;
  };
  std::vector<Shape> shapes = {{1, 1, 11, 35}, {1, 2, 9, 3}, {0, 1, 5, 11}};
  if (type == Type::f32) shapes.push_back({1, 1, 1030, 4});  // two blocks of K
  for (const Shape& shape : shapes) {
    for (const Accumulate sums : {Accumulate::f32, Accumulate::f16}) {
      Header header;
      header.type = uint8_t(type);
      std::tie(header.side, header.count, header.rows, header.cols) =
          std::tie(shape.side, shape.count, shape.rows, shape.cols);
      const Bytes packed = pack_sample(header, sums);
      header = header_of(packed);
      testing::Message name;
      name << name_of(type) << (shape.side == 0 ? "-left-" : "-right-") << shape.count << "x" << shape.rows << "x"
           << shape.cols << "-layout-" << header.panel_cols << "-" << header.vector_cols << "-" << header.unit << "-"
           << header.block_depth << ".bin";
      if (read_file(samples_folder() / name.GetString()) == packed) continue;
      std::ofstream file(name.GetString(), std::ios::binary);
      std::copy(packed.begin(), packed.end(), std::ostreambuf_iterator<char>(file));
      ADD_FAILURE() << samples_folder() << " has no " << name << " with these bytes";
    }
  }
}

// Whatever the reader accepts must be safe to use: all the bytes lie against a guard page.
TEST_P(StoredFormat, SurvivesAFuzzOfItsHeader) {
  const uint64_t values[] = {0,    1,       2,        3,          4,          8,          16,   64,
                             1024, 1 << 26, 1U << 31, UINT32_MAX, 1ULL << 32, 1ULL << 58, ~0ULL};
  const std::pair<size_t, size_t> fields[] = {{8, 4},  {12, 1}, {13, 1}, {14, 2}, {16, 8}, {24, 8},
                                              {32, 8}, {40, 4}, {44, 4}, {48, 4}, {52, 4}, {56, 4}};
  const PackOptions options{Side::right, Accumulate::f32, variant};
  std::set<Status> seen;
  Bytes sound;
  for (size_t round = 0; round < 200 + rounds(40); ++round) {
    if (round % 10 == 0) sound = pack_sample(random_header(type), Accumulate::f32);
    Bytes bytes = sound;
    for (size_t change = between(1, 3); change > 0; --change) {
      const auto [offset, size] = fields[between(0, std::size(fields) - 1)];
      const uint64_t value = one_in(2) ? values[between(0, std::size(values) - 1)] : between(0, 40);
      std::memcpy(&bytes[offset], &value, size);
    }
    if (!one_in(8)) set_header(bytes, header_of(bytes));
    const Header header = header_of(bytes);
    const GuardedMemory memory = read_only(bytes);
    for (const auto read : {open_packed, repack}) {
      Weights weights;
      const Status status = read(type, memory.data(), bytes.size(), weights, options);
      seen.insert(status);
      ASSERT_EQ(status == Status::ok, !weights.of(type).empty());
      if (status != Status::ok || std::max({header.count, header.rows, header.cols}) > 100) continue;
      ASSERT_EQ(product_for(header).call_with(weights, type).multiply(context), Status::ok);
    }
  }
  for (const Status status : {Status::ok, Status::packed_damaged, Status::packed_truncated, Status::packed_too_new}) {
    EXPECT_EQ(seen.count(status), 1U) << message(status);
  }
}

// Each refusal must leave the Packed as it was.
class BadStoredBytes : public Seeded {
 protected:
  BadStoredBytes() {
    EXPECT_EQ(pack_as(Type::f32, Tensor(Type::f32, 9, 21).randomise(), weights), Status::ok);
    sound = stored_bytes(weights, Type::f32);
  }

  void expect_refusal(const void* memory, size_t bytes, Status status) {
    EXPECT_EQ(open_packed(Type::f32, memory, bytes, weights), status);
    EXPECT_EQ(repack(Type::f32, memory, bytes, weights), status);
    EXPECT_TRUE(stored_bytes(weights, Type::f32) == sound);
  }
  void expect_refusal(const Bytes& bytes, Status status) {
    expect_refusal(read_only(bytes).data(), bytes.size(), status);
  }
  template <class Field>
  void expect_refusal(Field Header::*field, std::common_type_t<Field> value, Status status) {
    Header header = header_of(sound);
    header.*field = value;
    Bytes bytes = sound;
    set_header(bytes, header);
    expect_refusal(bytes, status);
  }

  Weights weights;
  Bytes sound;
};

TEST_F(BadStoredBytes, ThatAreCutShortAnywhere) {
  for (auto end = sound.begin(); end != sound.end(); ++end) {
    expect_refusal({sound.begin(), end}, Status::packed_truncated);
  }
}

TEST_F(BadStoredBytes, WithAnyBitOfTheHeaderFlipped) {
  for (size_t bit = 0; bit < 8 * sizeof(Header); ++bit) {
    Bytes bytes = sound;
    bytes[bit / 8] ^= uint8_t(1U << bit % 8);
    expect_refusal(bytes, Status::packed_damaged);
  }
}

TEST_F(BadStoredBytes, ThatAreNullMisalignedOrOfAnotherType) {
  expect_refusal(nullptr, sound.size(), Status::null_data);
  Bytes moved = sound;
  moved.insert(moved.begin(), 2, 0);
  expect_refusal(moved.data() + 2, sound.size(), Status::memory_misaligned);
  expect_refusal(&Header::type, uint8_t(Type::f16), Status::unsupported_type);
}

TEST_F(BadStoredBytes, OfALaterVersion) { expect_refusal(&Header::version, 2, Status::packed_too_new); }

TEST_F(BadStoredBytes, WhoseHeaderMakesNoSense) {
  expect_refusal(&Header::version, 0, Status::packed_damaged);
  expect_refusal(&Header::type, 3, Status::packed_damaged);
  expect_refusal(&Header::side, 0, Status::packed_damaged);
  expect_refusal(&Header::count, 0, Status::packed_damaged);
  expect_refusal(&Header::panel_cols, 12, Status::packed_damaged);
  expect_refusal(&Header::vector_cols, 64, Status::packed_damaged);
  expect_refusal(&Header::unit, 0, Status::packed_damaged);
  expect_refusal(&Header::block_depth, 0, Status::packed_damaged);
  expect_refusal(&Header::header_bytes, 128, Status::packed_damaged);
}

TEST_F(BadStoredBytes, WhoseSizesOutgrowThem) {
  expect_refusal(&Header::count, 2, Status::packed_truncated);
  expect_refusal(&Header::rows, 10, Status::packed_truncated);
  for (const auto field : {&Header::count, &Header::rows, &Header::cols}) {
    expect_refusal(field, uint64_t{1} << 62, Status::size_overflow);
    expect_refusal(field, uint64_t{1} << 58, Status::size_overflow);
  }
}

TEST_F(BadStoredBytes, AreNotMadeByRepackingOrOpeningAPackedsOwnBytes) {
  for (const auto read : {repack, open_packed}) {
    ASSERT_EQ(read(Type::f32, weights.f32.data(), weights.f32.bytes(), weights, {}), Status::ok);
    EXPECT_EQ(stored_bytes(weights, Type::f32), sound);
  }
}

}  // namespace
}  // namespace test

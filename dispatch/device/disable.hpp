// ARMLET_DISABLE, the environment variable with which a user turns features off. It lists their names, in either case,
// with commas, semicolons or spaces between them.
#pragma once

#include "features.hpp"

ARMLET_BEGIN_DETAIL

// Unlike tolower, this ignores the locale.
constexpr char lower_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// Walks the names in the list, which may be null.
class DisabledNames {
 public:
  explicit DisabledNames(const char* list) : name_(list ? list : "") {}

  [[gnu::cold]] bool next() {
    name_ += length_;
    while (is_separator(*name_)) ++name_;
    length_ = 0;
    while (name_[length_] != '\0' && !is_separator(name_[length_])) ++length_;
    return length_ > 0;
  }
  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] int length() const { return length_; }

  // 0 for an unknown name.
  [[nodiscard, gnu::cold]] FeatureSet feature() const {
    for (const FeatureFacts& facts : kFeatureTable) {
      int same = 0;
      while (same < length_ && lower_case(name_[same]) == facts.name[same]) ++same;
      if (same == length_ && facts.name[same] == '\0') return facts.feature;
    }
    return 0;
  }

 private:
  static bool is_separator(char c) { return c == ',' || c == ';' || c == ' ' || (c >= '\t' && c <= '\r'); }

  const char* name_;
  int length_ = 0;
};

[[gnu::cold]] inline FeatureSet disabled_features(const char* list) {
  FeatureSet features = 0;
  for (DisabledNames names(list); names.next();) features |= names.feature();
  return features;
}

ARMLET_END_DETAIL

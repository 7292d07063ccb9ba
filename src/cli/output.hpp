#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "portbench/plan/request.hpp"
#include "portbench/report/document.hpp"
#include "portbench/results/result.hpp"

// Standard output holds only the result. Everything else goes to standard error.
namespace portbench::cli {

inline const std::vector<std::string> result_formats{"table", "json", "csv", "markdown", "junit"};
inline const std::vector<std::string> listing_formats{"table", "json", "markdown"};

/// The format that the entries name, or `table`.
std::string read_format(const plan::Entries& entries, const std::vector<std::string>& choices);

// These throw RunError if the write fails.
void print(std::string_view text);
void print(const report::Document& document, const std::string& format);
void print(const results::Result& result, const std::string& format);

/// A note or an error for the user.
void tell(std::string_view message);

}  // namespace portbench::cli

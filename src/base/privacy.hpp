#pragma once

#include <string>
#include <string_view>

// Outputs get published, so all their text passes through here.
namespace portbench::base {

/// With `~` for a home folder, and `***` for each secret: a URL's password, the value of a
/// variable, flag or header that is named like `API_TOKEN`, and whatever `note_secrets` has seen.
std::string shareable(std::string_view text);

/// The same for a variable's value, which is also masked if it looks like a key.
std::string shareable_value(const std::string& name, const std::string& value);

/// Remembers the secrets in a command line and in the environment, so that they are masked even
/// where a program prints them bare. Call it before any thread starts.
void note_secrets(std::string_view command);

}  // namespace portbench::base

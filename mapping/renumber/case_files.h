// Makes the files of a new case from those of another. Errors are std::filesystem's.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace foamscope::mapping {

/// Links are followed, so that nothing written in the copy can reach the original.
class Copier {
public:
    /// `root` is the new case. `before_each` may throw, to end a long copy.
    explicit Copier(const std::filesystem::path& root, std::function<void()> before_each = {})
        : open_{root}, before_each_(std::move(before_each)) {}

    /// Anything but a file or a folder is passed over.
    void copy(const std::filesystem::path& from, const std::filesystem::path& to);

private:
    /// The copy itself, and the folders that a link may lead back to.
    std::vector<std::filesystem::path> open_;
    std::function<void()> before_each_;
};

/// Of the names in a case: false for logs, subdomains, other output, and cases within it.
bool may_be_input(const std::filesystem::path& path);

/// Makes the folders too.
void write_file(const std::filesystem::path& path, const std::string& content);

/// Puts a header of class `type` before the content.
void write_foam_file(const std::filesystem::path& path, const char* type,
                     const std::string& content);

}  // namespace foamscope::mapping

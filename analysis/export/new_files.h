// Where an export writes. It replaces nothing, and a failed one leaves nothing.
#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace foamscope::analysis {

/// Throws std::runtime_error, naming both.
[[noreturn]] void cannot_write(const std::filesystem::path& path, const std::string& cause);
[[noreturn]] void cannot_write(const std::filesystem::path& path, int error_number);

/// Removes all that it has made or claimed, unless keep() is called.
class NewFiles {
public:
    NewFiles() = default;
    ~NewFiles();
    NewFiles(const NewFiles&) = delete;
    NewFiles& operator=(const NewFiles&) = delete;

    /// Makes an empty file, and the directories that lead to it. Throws if it exists.
    void create(const std::filesystem::path& file);

    /// The same check, for a file or directory that a library insists on making itself.
    void claim(const std::filesystem::path& path);

    void keep() { made_.clear(); }

private:
    struct Made {
        std::filesystem::path path;
        bool with_content = false;
    };

    void create_parents(const std::filesystem::path& path);

    std::vector<Made> made_;
};

/// Has `write` fill a file from NewFiles::create(). Throws as soon as the disk refuses.
void fill_file(const std::filesystem::path& file, const std::function<void(std::ostream&)>& write);

}  // namespace foamscope::analysis

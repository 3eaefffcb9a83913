// Trouble strikes at each rename in turn.
#include "tune/apply.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "mapping/read/file.h"
#include "mapping/renumber/case_files.h"

namespace {

int renames_left = -1;
int signal_to_raise = 0;  // Without one, the rename fails.

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int rename(const char* from, const char* to) noexcept {
    if (renames_left-- == 0) {
        if (signal_to_raise == 0) {
            errno = EIO;
            return -1;
        }
        std::raise(signal_to_raise);
    }
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

namespace foamscope::tune {
namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;

class Apply : public testing::TestWithParam<int> {
protected:
    const Files before{{"system/fvSolution", "old"},
                       {"0/U", "uniform // mine"},
                       {"0/T", "nonuniform 1 2"},
                       {"5/U", "result"}};
    const Files after{{"system/fvSolution", "new"},
                      {"system/added", "too"},
                      {"0/U", "uniform // mine"},
                      {"0/T", "nonuniform 2 1"}};
    const Patch patch{
        {{"system/fvSolution", "new"}, {"system/added", "too"}}, "", {"0"}, {"0", "5"}, {}};
    const Workspace folder{fs::temp_directory_path() / "case"};
    const Workspace workspace{fs::temp_directory_path() / "winner"};
    Subject subject;

    void SetUp() override {
        for (const auto& [name, text] : before) {
            mapping::write_file(folder.path() / name, text);
        }
        mapping::write_file(workspace.path() / "0/U", "uniform");
        mapping::write_file(workspace.path() / "0/T", "nonuniform 2 1");
        subject.path = folder.path();
        subject.times_found = time_folders(subject.path);
        subject.dictionaries = {{"system/fvSolution", {"old", {}}}, {"system/added", {}}};
    }

    [[nodiscard]] Files files() const {
        Files found;
        for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
            const std::string name = entry.path().lexically_relative(folder.path());
            if (entry.is_regular_file() && !name.starts_with(backup_folder)) {
                found[name] = mapping::read_bytes(entry.path(), 100);
            }
        }
        return found;
    }

    // In a process of its own. Returns the signal that ended it or, if it threw, -1.
    [[nodiscard]] int apply_with(int signal) const {
        const auto child = fork();
        if (child == 0) {
            renames_left = GetParam();
            signal_to_raise = signal;
            std::signal(SIGINT, SIG_DFL);
            try {
                apply_patch(subject, patch, workspace.path());
            } catch (const std::runtime_error&) {
                _exit(1);
            }
            _exit(0);
        }
        int status = 0;
        waitpid(child, &status, 0);
        return WIFSIGNALED(status) ? WTERMSIG(status) : -WEXITSTATUS(status);
    }

    void restore() const {
        run_tool({folder.path() / backup_folder / "tune/restore"}, "/", now_s() + 60);
    }
};

TEST_P(Apply, CtrlCWaitsUntilItIsWhole) {
    EXPECT_EQ(apply_with(SIGINT), SIGINT);
    EXPECT_EQ(files(), after);
    mapping::write_file(folder.path() / "7.5/U", "in the new order");
    restore();
    EXPECT_EQ(files(), before);
}

TEST_P(Apply, AFailureUndoesIt) {
    EXPECT_EQ(apply_with(0), -1);
    EXPECT_EQ(files(), before);
    EXPECT_FALSE(fs::exists(folder.path() / backup_folder));
}

TEST_P(Apply, TheBackupMendsAKill) {
    EXPECT_EQ(apply_with(SIGKILL), SIGKILL);
    restore();
    restore();
    EXPECT_EQ(files(), before);
}

TEST_P(Apply, ACaseThatHasChangedIsRefused) {
    mapping::write_file(folder.path() / (GetParam() % 2 == 0 ? "system/fvSolution" : "6/U"),
                        "edited");
    const auto changed = files();
    EXPECT_THROW(apply_patch(subject, patch, workspace.path()), std::runtime_error);
    EXPECT_EQ(files(), changed);
}

TEST_P(Apply, ASharedFolderIsRefused) {
    fs::rename(folder.path() / "system", workspace.path() / "shared");
    fs::create_directory_symlink(workspace.path() / "shared", folder.path() / "system");
    EXPECT_THROW(apply_patch(subject, patch, workspace.path()), std::runtime_error);
    EXPECT_EQ(mapping::read_bytes(workspace.path() / "shared/fvSolution", 100), "old");
}

INSTANTIATE_TEST_SUITE_P(Rename, Apply, testing::Range(0, 6));

}  // namespace
}  // namespace foamscope::tune
